//! A generator's devices, and which of them are still in service.

use std::sync::{Arc, OnceLock};

use crate::backend::{Device, DeviceError, Sampler, Selection};
use crate::field::Program;

/// A device that fails is never used again.
pub struct Crew {
    /// The selected devices, and then the spare if there is one.
    pub devices: Vec<Device>,
    selected: usize,
    failures: Vec<OnceLock<DeviceError>>,
}

impl Crew {
    pub fn new(selection: &Selection) -> Self {
        let devices: Vec<_> = selection.devices().iter().cloned().chain(selection.spare()).collect();
        Self { selected: selection.devices().len(), failures: vec![OnceLock::new(); devices.len()], devices }
    }

    /// The devices to give work to now.
    pub fn in_service(&self) -> impl Iterator<Item = usize> {
        let works = |&member: &usize| self.failures[member].get().is_none();
        let members = if (0..self.selected).any(|member| works(&member)) { self.selected } else { self.devices.len() };
        (0..members).filter(works)
    }

    pub fn serves(&self, member: usize) -> bool {
        self.in_service().any(|other| other == member)
    }

    /// Takes a device out of service. That is an error only if it was the last.
    pub fn retire(&self, member: usize, error: DeviceError) -> Result<(), DeviceError> {
        let error = self.failures[member].get_or_init(|| error);
        self.in_service().next().map(drop).ok_or_else(|| error.clone())
    }

    pub fn failures(&self) -> impl Iterator<Item = &DeviceError> {
        self.failures.iter().filter_map(OnceLock::get)
    }

    /// A device in service. Successive `turn`s go round them.
    pub fn pick(&self, turn: usize) -> Result<usize, DeviceError> {
        let members: Vec<_> = self.in_service().collect();
        match turn.checked_rem(members.len()) {
            Some(index) => Ok(members[index]),
            None => Err(self.failures().last().expect("only failures empty a crew").clone()),
        }
    }
}

/// A program, loaded on each of a crew's devices when that is first needed.
pub struct Assignment {
    pub crew: Arc<Crew>,
    program: Arc<Program>,
    samplers: Vec<OnceLock<Result<Arc<dyn Sampler>, DeviceError>>>,
}

impl Assignment {
    pub fn new(crew: Arc<Crew>, program: Arc<Program>) -> Self {
        Self { samplers: vec![OnceLock::new(); crew.devices.len()], crew, program }
    }

    pub fn sampler(&self, member: usize) -> Result<&dyn Sampler, DeviceError> {
        let loaded = self.samplers[member].get_or_init(|| self.crew.devices[member].backend.load(self.program.clone()));
        loaded.as_deref().map_err(Clone::clone)
    }

    /// Does `work` on the device whose `turn` it is, and again on another for as long as devices fail.
    pub fn attempt<T>(
        &self,
        turn: usize,
        mut work: impl FnMut(&dyn Sampler) -> Result<T, DeviceError>,
    ) -> Result<T, DeviceError> {
        loop {
            let member = self.crew.pick(turn)?;
            match self.sampler(member).and_then(&mut work) {
                Ok(result) => return Ok(result),
                Err(error) => self.crew.retire(member, error)?,
            }
        }
    }
}
