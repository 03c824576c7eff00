//! The plug-ins that a game provides, and those of them that a world uses.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use ::noise::NoiseFn;

use super::column::ColumnBuilder;
use super::site::{FURTHEST, Feature};
use crate::field::Input;
use crate::rules::{Form, Work};
use crate::world::{Source, World};

/// The Rust code behind the sections of a world file that say `kind = "plugin"`.
///
/// Each plug-in has the name of its section, and a version. A saved world records both, and refuses to be extended
/// with another version. So change the version whenever the plug-in's results change.
#[derive(Clone, Default)]
pub struct Plugins {
    inputs: Registry<dyn Input>,
    builders: Registry<dyn ColumnBuilder>,
    features: Registry<dyn Feature>,
}

type Registry<T> = BTreeMap<String, (String, Arc<T>)>;

/// A plug-in that a world needs cannot be used. Each variant holds the world file's section, such as `builders.moss`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PluginError {
    /// It was not given.
    #[error("`[{0}]` is a plug-in, so this world's chunks can be made only by a program that provides it")]
    Missing(String),
    /// It is a feature that reaches or looks too far.
    #[error("the reach and sight of `[{0}]` add up to more than {FURTHEST} columns")]
    TooWide(String),
}

impl Plugins {
    /// No plug-ins.
    pub fn new() -> Self {
        Self::default()
    }

    /// Provides `[inputs.NAME]`. `noise` is given each column's x and z, in blocks, on the host.
    #[must_use]
    pub fn input(mut self, name: &str, version: &str, noise: impl NoiseFn<f64, 2> + Send + Sync + 'static) -> Self {
        self.inputs.insert(name.into(), (version.into(), Arc::new(NoiseInput(noise))));
        self
    }

    /// Provides `[builders.NAME]`.
    #[must_use]
    pub fn builder(mut self, name: &str, version: &str, builder: impl ColumnBuilder + 'static) -> Self {
        self.builders.insert(name.into(), (version.into(), Arc::new(builder)));
        self
    }

    /// Provides `[features.NAME]`.
    #[must_use]
    pub fn feature(mut self, name: &str, version: &str, feature: impl Feature + 'static) -> Self {
        self.features.insert(name.into(), (version.into(), Arc::new(feature)));
        self
    }
}

struct NoiseInput<N>(N);

impl<N: NoiseFn<f64, 2> + Send + Sync> Input for NoiseInput<N> {
    fn at(&self, x: i32, z: i32) -> f32 {
        self.0.get([x.into(), z.into()]) as f32
    }
}

/// The plug-ins that one world uses, by the places of their sections.
#[derive(Clone, Default)]
pub struct Resolved {
    /// Every input, images too.
    pub inputs: Vec<Arc<dyn Input>>,
    pub builders: BTreeMap<usize, Arc<dyn ColumnBuilder>>,
    pub features: BTreeMap<usize, Arc<dyn Feature>>,
    /// Each plug-in's version, by its section.
    pub versions: BTreeMap<String, String>,
}

impl Resolved {
    pub fn new(world: &World, plugins: &Plugins) -> Result<Self, PluginError> {
        let mut resolved = Self::default();
        for (name, source) in &world.inputs().sources {
            let input = match source {
                Source::Image(image) => image.clone(),
                Source::Plugin => resolved.find(&plugins.inputs, "inputs", name)?,
            };
            resolved.inputs.push(input);
        }
        for (index, (name, builder)) in world.rules.builders.iter().enumerate() {
            if let Work::Plugin(_) = builder.work {
                let plugin = resolved.find(&plugins.builders, "builders", name)?;
                resolved.builders.insert(index, plugin);
            }
        }
        for (index, (name, rule)) in world.rules.features.iter().enumerate() {
            if let Form::Plugin(_) = rule.form {
                let plugin = resolved.find(&plugins.features, "features", name)?;
                if plugin.reach().saturating_add(plugin.sight()) > FURTHEST {
                    return Err(PluginError::TooWide(format!("features.{name}")));
                }
                resolved.features.insert(index, plugin);
            }
        }
        Ok(resolved)
    }

    fn find<T: ?Sized>(&mut self, registry: &Registry<T>, kind: &str, name: &str) -> Result<Arc<T>, PluginError> {
        let section = format!("{kind}.{name}");
        let Some((version, plugin)) = registry.get(name) else { return Err(PluginError::Missing(section)) };
        self.versions.insert(section, version.clone());
        Ok(plugin.clone())
    }
}

impl fmt::Debug for Plugins {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plugins")
            .field("inputs", &self.inputs.keys())
            .field("builders", &self.builders.keys())
            .field("features", &self.features.keys())
            .finish()
    }
}
