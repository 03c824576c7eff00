//! Processes that are killed at random moments. `TERRANE_KILLS` says how often in each test.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

use crate::game::{self, assert_laid, assert_sound, bricks, unbroken, whole_digest};

/// The variable that makes this program a game. It holds the first round and the folder.
pub const GAME: &str = "TERRANE_TEST_GAME";

fn kills() -> u32 {
    env::var("TERRANE_KILLS").map_or(25, |count| count.parse().unwrap())
}

/// False if it had ended by itself, which it must have done well.
fn kill_within(child: &mut Child, time: Duration, dice: &mut Pcg32) -> bool {
    thread::sleep(time.mul_f64(f64::from(dice.next_u32()) / f64::from(u32::MAX)));
    child.kill().unwrap();
    let status = child.wait().unwrap();
    assert!(status.success() || status.code().is_none() || cfg!(windows), "{status}");
    !status.success()
}

/// Two runs with overlapping areas share the folder, so each kill also lands beside a writer that goes on.
pub fn generating_resumes_to_the_same_digest_after_any_kill() {
    let (scratch, mut dice) = (tempfile::tempdir().unwrap(), Pcg32::new(1, 1));
    let (world, folder) = (game::write_world(scratch.path()), scratch.path().join("world"));
    let start = || {
        ["-150,0", "150,40"].map(|center| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_terrane"));
            command.args(["generate", "--seed=1", "--radius=400", "--device=cpu", "--quiet", "--center", center]);
            command.arg(&world).arg("--out").arg(&folder).stdout(Stdio::null()).spawn().unwrap()
        })
    };
    let finish = || start().into_iter().for_each(|mut run| assert!(run.wait().unwrap().success()));
    let started = Instant::now();
    finish();
    let (time, digest, mut landed) = (started.elapsed(), whole_digest(&folder), 0);
    while landed < kills() {
        fs::remove_dir_all(&folder).unwrap();
        for mut run in start() {
            landed += u32::from(kill_within(&mut run, time.mul_f64(0.7), &mut dice));
        }
        assert_sound(&folder);
        finish();
        assert_eq!(whole_digest(&folder), digest);
    }
    println!("{landed} kills of `generate`");
}

/// Says when it has begun, and then each round that it has flushed. Others are saved in the background.
pub fn play_for_ever(start: &str) -> ! {
    let (first, folder) = start.split_once(' ').unwrap();
    println!("begun");
    let provider = game::open(Path::new(folder)).unwrap();
    provider.set_save_delay(Duration::ZERO);
    for round in first.parse().unwrap().. {
        provider.set_blocks(bricks(round)).unwrap();
        if round % 2 == 1 {
            provider.flush().unwrap();
            println!("{round}");
        }
    }
    unreachable!()
}

pub fn no_flushed_edit_is_lost_by_any_kill() {
    let ([played, reference], mut dice) = ([(); 2].map(|()| tempfile::tempdir().unwrap()), Pcg32::new(2, 2));
    game::generate(played.path(), 16).unwrap();
    let (mut flushed, mut landed, mut window) = (0, 0, Duration::from_millis(60));
    while landed < kills() || flushed == 0 {
        let mut command = Command::new(env::current_exe().unwrap());
        command.env(GAME, format!("{flushed} {}", played.path().display())).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        lines.next();
        landed += u32::from(kill_within(&mut child, window, &mut dice));
        let before = flushed;
        flushed = lines.last().map_or(flushed, |round| round.unwrap().parse::<u32>().unwrap() + 1);
        // This keeps most kills after the first flush, however slow the disk is.
        window = window.mul_f64(if flushed == before { 1.2 } else { 0.95 });
        assert_sound(played.path());
        assert_laid(played.path(), before.saturating_sub(50)..flushed);
    }
    // The last game may have got further than it said.
    game::open(played.path()).unwrap().set_blocks((flushed..flushed + 4).flat_map(bricks)).unwrap();
    assert_eq!(whole_digest(played.path()), unbroken(reference.path(), 0..flushed + 4));
    println!("{landed} kills of a game, which flushed {flushed} rounds of edits");
}
