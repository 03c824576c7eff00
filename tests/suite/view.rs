//! The live map's server, and its page in a browser.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;
use std::time::Duration;

use serde_json::{Value, json};
use terrane::view::LiveMap;
use terrane::{Plugins, World};

use crate::inputs::write_png;
use crate::shell::Shell;
use crate::support::eventually;

pub struct Server {
    child: Option<Child>,
    address: String,
    /// What the command printed with `--json`.
    pub printed: Value,
}

impl Server {
    pub fn start(shell: &Shell, words: &str) -> Self {
        Self::on_any_port(shell, &format!("{words} --port 0"))
    }

    fn on_any_port(shell: &Shell, words: &str) -> Self {
        let mut child = shell.command(&format!("view {words} --json")).spawn().unwrap();
        let line = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let printed: Value = serde_json::from_str(&line).unwrap();
        Self {
            child: Some(child),
            address: printed["url"].as_str().unwrap().split('/').nth(2).unwrap().into(),
            printed,
        }
    }

    /// Sends the start of a request, and no body.
    fn begin(&self, first_line: &str, headers: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        write!(stream, "{first_line} HTTP/1.1\r\n{headers}\r\nConnection: close\r\n\r\n").unwrap();
        stream
    }

    fn send(&self, first_line: &str, headers: &str) -> (u16, Vec<u8>) {
        let mut answer = Vec::new();
        self.begin(first_line, headers).read_to_end(&mut answer).unwrap();
        let body = answer.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap() + 4;
        (str::from_utf8(&answer[9..12]).unwrap().parse().unwrap(), answer.split_off(body))
    }

    fn get(&self, path: &str) -> (u16, Vec<u8>) {
        self.send(&format!("GET {path}"), &format!("Host: {}", self.address))
    }

    pub fn json(&self, path: &str) -> Value {
        serde_json::from_slice(&self.get(path).1).unwrap()
    }

    /// What a question needs to be about the latest world.
    fn about(&self) -> String {
        format!("world={}&seed=1", self.json("/status")["world"]["number"])
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            child.kill().and_then(|()| child.wait()).unwrap();
        }
    }
}

#[test]
fn a_bad_request_gets_a_4xx_and_no_file_is_served_by_its_path() {
    let shell = Shell::new();
    let server = Server::start(&shell, "small.toml");
    assert!(server.address.starts_with("127.0.0.1:"));
    for (first_line, headers, code) in [
        ("GET /", "Host: localhost:1", 200),
        ("GET /", "Host: terrane.example", 421),
        ("GET /", "Host: 127.0.0.1.example", 421),
        ("GET /status", "Host: localhost\r\nSec-Fetch-Site: cross-site", 403),
        ("POST /status", "Host: localhost", 405),
        ("POST /status", "Host: localhost\r\nContent-Length: 999999999999", 413),
        ("GET /status", "Host: localhost\r\nTransfer-Encoding: chunked", 413),
        (&format!("GET /seed?text={}", "a".repeat(5000)), "Host: localhost", 414),
        ("GET /small.toml", "Host: localhost", 404),
        ("GET /../small.toml", "Host: localhost", 404),
    ] {
        assert_eq!(server.send(first_line, headers).0, code, "{first_line:.30} {headers}");
    }
    let about = server.about();
    for question in [
        "tile?layer=relief&level=12&x=0&z=0",
        "tile?layer=relief&level=11&x=2147483647&z=0",
        "tile?layer=soup&level=1&x=0&z=0",
        "tile?layer=field&level=1&x=0&z=0&field=height&y=0&low=NaN&high=1",
        "tile?layer=field&level=1&x=0&z=0&field=x%2B1&y=0&low=0&high=1",
        "range?field=height&x=0&y=0&z=0&radius=4294967295",
        "range?field=height&x=0&y=0&z=0&radius=0",
        "probe?x=0&y=-2147483648&z=0",
        "probe?x=0.5&y=0&z=0",
        "slice?x=-2147483648&z=0&toX=2147483647&toZ=0",
        "render?x=0&z=0&heading=inf",
        "locate?x=0&z=0&biome=none",
        "area?x=0&z=0&radius=0",
    ] {
        assert_eq!(server.get(&format!("/{question}&{about}")).0, 400, "{question}");
    }
    assert_eq!(server.get("/probe?x=0&y=0&z=0&world=1&seed=1").0, 204);
    assert_eq!(server.get(&format!("/tile?layer=relief&level=1&x=-3906250&z=0&{about}")).0, 200, "it is the last");
}

#[test]
fn a_tile_is_the_middle_of_the_map_of_its_place() {
    let shell = Shell::new();
    let server = Server::start(&shell, "small.toml");
    let pixels = |bytes: Vec<u8>| {
        let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).map(|_| pixels).unwrap()
    };
    let tile = pixels(server.get(&format!("/tile?layer=relief&level=2&x=-1&z=0&{}", server.about())).1);
    shell.json("map small.toml --seed 1 --center -256,256 --radius 260 --size 130 --out m.png");
    let map = pixels(fs::read(shell.path("m.png")).unwrap());
    assert!(tile.chunks(3 * 128).eq(map.chunks(3 * 130).skip(1).take(128).map(|row| &row[3..3 * 129])));
}

#[test]
fn a_file_that_starts_wrong_is_followed_with_its_images() {
    let shell = Shell::new();
    fs::write(shell.path("w.toml"), "inputs.h.file = 'h.png'\nfields.density = '255 * h - y'").unwrap();
    let server = Server::start(&shell, "w.toml");
    let mut status = server.json("/status");
    assert!(status["world"].is_null() && status["error"].as_str().unwrap().contains("h.png"), "{status}");
    for (width, grey) in [(1, 100), (9, 200)] {
        write_png(
            &shell.path("new.png"),
            [width, 1],
            png::ColorType::Grayscale,
            png::BitDepth::Eight,
            &vec![grey; width as usize],
        );
        fs::rename(shell.path("new.png"), shell.path("h.png")).unwrap();
        status = server.json(&format!("/status?after={}", status["number"]));
        let height = server.json(&format!("/probe?x=0&y=0&z=0&{}", server.about()))["height"].as_u64().unwrap();
        assert!(status["error"].is_null() && height.abs_diff(grey.into()) <= 1, "{status} {height}");
    }
}

#[test]
fn a_file_that_the_world_extends_is_followed_too() {
    let shell = Shell::new();
    fs::write(shell.path("w.toml"), "extends = 'base.toml'").unwrap();
    fs::write(shell.path("base.toml"), "fields.density = '71 - y'").unwrap();
    let server = Server::start(&shell, "w.toml");
    let height = || server.json(&format!("/probe?x=0&y=0&z=0&{}", server.about()))["height"].clone();
    assert_eq!(height(), 70);
    fs::write(shell.path("base.toml"), "fields.density = '81 - y'").unwrap();
    assert_eq!(height(), 80);
}

/// The renders would take several minutes, and are of the same sort as the slice, so it would wait for them.
#[test]
fn work_that_is_given_up_is_dropped() {
    let server = Server::start(&Shell::new(), "overworld --threads 1");
    let about = server.about();
    let asked = Vec::from_iter(
        (0..200).map(|x| server.begin(&format!("GET /render?x={x}&z=0&heading=0&{about}"), "Host: localhost")),
    );
    server.get("/status");
    drop(asked);
    assert_eq!(server.get(&format!("/slice?x=0&z=0&toX=9&toZ=9&{about}")).0, 200);
}

#[test]
fn a_port_that_is_taken_or_a_world_that_is_absent_is_an_error() {
    let (shell, taken) = (Shell::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    shell.fails(&format!("view --port {}", taken.local_addr().unwrap().port()), 1, "--port 0");
    shell.fails("view absent.toml", 2, "cannot read absent.toml");
}

#[test]
fn a_saved_world_is_shown_only_with_its_own_seed() {
    let shell = Shell::new();
    shell.json("generate small.toml --seed 2 --radius 16 --out w");
    shell.fails("view w --seed 1", 1, "seed is 2");
    let server = Server::start(&shell, "w");
    assert_eq!(server.json("/status")["isSeedFixed"], true);
    assert_eq!(server.get(&format!("/probe?x=0&y=0&z=0&{}", server.about())).0, 400);
}

#[test]
fn a_program_can_show_a_world_with_plug_ins_and_gets_its_port_back() {
    let world = World::parse("inputs.h.kind = 'plugin'\nfields.density = 'h - y'").unwrap();
    let map = LiveMap::of_world(&world).with_plugins(&Plugins::new().input("h", "1", noise::Constant::new(90.0)));
    let running = map.serve(0).unwrap();
    let (port, server) = (
        running.address().port(),
        Server { child: None, address: running.address().to_string(), printed: Value::Null },
    );
    assert_eq!(server.json(&format!("/probe?x=0&y=0&z=0&{}", server.about()))["height"], 89);
    assert!(map.serve(port).is_err());
    drop(running);
    // A process that another test is just starting shares the socket for a moment.
    eventually(|| map.serve(port).is_ok_and(|again| again.address().port() == port));
}

#[test]
fn a_second_map_is_found_on_its_port_again_after_a_restart_whether_or_not_the_first_is_still_there() {
    let shell = Shell::new();
    let mut first = Some(Server::on_any_port(&shell, "flat"));
    let address = Server::on_any_port(&shell, "small.toml").address.clone();
    for _ in 0..2 {
        let mut again = Server::on_any_port(&shell, "small.toml");
        again.address.clone_from(&address);
        assert_eq!(again.json("/status")["name"], "small.toml");
        first.take();
    }
}

#[test]
#[ignore = "needs Chromium, and Puppeteer from tests/readers"]
fn the_page_works_in_chromium_with_a_clean_console() {
    assert_eq!(Shell::new().reader("use_view.js chromium"), json!({ "faults": [] }));
}

#[test]
#[ignore = "needs Firefox, and Puppeteer from tests/readers"]
fn the_page_works_in_firefox_with_a_clean_console() {
    assert_eq!(Shell::new().reader("use_view.js firefox"), json!({ "faults": [] }));
}
