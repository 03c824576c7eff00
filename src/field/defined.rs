//! The functions that a world defines for itself.

use super::syntax::Term;
use super::{Expression, Mistake, Spanned, is_name};

const MOST_PARAMETERS: usize = 32;

#[derive(Clone)]
pub struct Defined {
    pub name: Spanned<String>,
    pub parameters: Vec<String>,
    pub body: Expression,
}

impl Defined {
    /// The name in a `signature` such as `ring(r, width)`.
    pub fn name_in(signature: &str) -> &str {
        signature.split('(').next().unwrap_or_default().trim()
    }

    pub fn new(Spanned { value: signature, span }: &Spanned<String>, body: Expression) -> Result<Self, Mistake> {
        let malformed = || {
            Mistake::new(span, "a function's key is its name and its parameters, in quotes")
                .help("write it as `\"ring(r, width)\" = \"…\"`")
        };
        let mut terms = Expression::parse(signature, |_| span.clone()).map_err(|_| malformed())?.terms;
        let Some(Term::Call { name, .. }) = terms.pop().map(|term| term.value) else { return Err(malformed()) };
        let mut parameters = indexmap::IndexSet::new();
        for term in terms {
            let Term::Name(parameter) = term.value else { return Err(malformed()) };
            if let Some(twice) = parameters.replace(parameter) {
                return Err(Mistake::new(span, format!("the parameter `{twice}` is listed twice")));
            }
        }
        if parameters.len() > MOST_PARAMETERS {
            return Err(Mistake::new(span, format!("a function can have at most {MOST_PARAMETERS} parameters")));
        } else if !is_name(&name.value) || name.value == "spline" {
            return Err(Mistake::new(span, format!("`{}` cannot name a function", name.value)));
        }
        Ok(Self { name, parameters: parameters.into_iter().collect(), body })
    }

    /// A call to show users.
    pub fn usage(&self) -> String {
        format!("{}({})", self.name.value, self.parameters.join(", "))
    }
}
