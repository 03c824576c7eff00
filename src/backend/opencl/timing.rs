//! What a launch's events say about where the device's time went.

use std::collections::BTreeSet;
use std::time::Duration;

use ocl::Event;
use ocl::enums::ProfilingInfo;

use super::table::Workload;
use crate::field::{Cell, Op, Program, Tape};
use crate::profile::Stage;

/// The stage of each command of a launch: the upload, each kernel, and the download.
pub fn commands(Workload { program, columns }: &Workload) -> Vec<Stage> {
    let mut stages = vec![Stage::Upload];
    add_kernels(program, &program.tape, None, &mut stages);
    stages.extend(columns.is_some().then_some(Stage::Columns));
    stages.push(Stage::Download);
    stages
}

/// Names kernels by their lattice and their noises, which a world's author can find in the file.
fn add_kernels(program: &Program, tape: &Tape, cell: Option<Cell>, stages: &mut Vec<Stage>) {
    tape.lattices.iter().for_each(|lattice| add_kernels(program, &lattice.tape, Some(lattice.cell), stages));
    for (is_solid, ops) in [(false, &tape.per_column), (true, &tape.per_block)] {
        let name =
            |op: &Op<_>| if let Op::Noise { call, .. } = *op { Some(&*program.fractals[call].name) } else { None };
        let noises = Vec::from_iter(tape.ops[ops.clone()].iter().filter_map(name).collect::<BTreeSet<_>>()).join(", ");
        // A flat lattice's second kernel only copies what the first one kept.
        if is_solid && ops.is_empty() && cell.is_some() {
            stages.extend(stages.last().cloned());
            continue;
        }
        let place = match (cell.unwrap_or(Cell::BLOCK), is_solid) {
            (Cell { across: 1, .. }, false) => "per column".into(),
            (Cell::BLOCK, true) => "per block".into(),
            (Cell { across, .. }, false) => format!("every {across} columns"),
            (Cell { across, up }, true) => format!("every {across}x{up}x{across} blocks"),
        };
        stages.push(Stage::Kernels(if noises.is_empty() { place } else { format!("{place}: {noises}") }.into()));
    }
}

/// How long a completed command took, or 0 if its driver will not tell.
pub fn duration(event: &Event) -> Duration {
    let time = |query| event.profiling_info(query).ok()?.time().ok();
    let span = time(ProfilingInfo::Start).zip(time(ProfilingInfo::End));
    Duration::from_nanos(span.map_or(0, |(start, end)| end.saturating_sub(start)))
}
