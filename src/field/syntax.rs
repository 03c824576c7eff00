//! The grammar of expressions.

use super::token::{Token, tokens};
use super::{Mistake, Span, Spanned};

/// The deepest that brackets and signs may nest. The parser recurses, so there must be a bound.
const MOST_NESTING: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Infix {
    Or,
    And,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    Add,
    Subtract,
    Multiply,
    Divide,
}

/// How tightly operators bind. `not` and the sign stand between the infix ones.
const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const SIGN: u8 = 7;
const INFIXES: [(&str, Infix, u8); 12] = [
    ("or", Infix::Or, 1),
    ("and", Infix::And, 2),
    ("<", Infix::Less, COMPARISON),
    ("<=", Infix::AtMost, COMPARISON),
    (">", Infix::Greater, COMPARISON),
    (">=", Infix::AtLeast, COMPARISON),
    ("==", Infix::Equal, COMPARISON),
    ("!=", Infix::Unequal, COMPARISON),
    ("+", Infix::Add, 5),
    ("-", Infix::Subtract, 5),
    ("*", Infix::Multiply, 6),
    ("/", Infix::Divide, 6),
];

#[derive(Clone, Debug)]
pub enum Term {
    Number(f64),
    Name(String),
    Negate,
    Not,
    Infix(Infix),
    Call { name: Spanned<String>, arguments: usize },
}

/// An expression in postfix order: each term takes its operands from those before it. A flat list can be walked
/// without recursion, however long a sum is. A term's span covers its operands.
#[derive(Clone, Debug)]
pub struct Expression {
    pub terms: Vec<Spanned<Term>>,
    /// The text without comments and needless brackets, and with even spacing.
    pub canonical: String,
}

impl Expression {
    /// `locate` turns a span of `text` into one of the world file.
    pub fn parse(text: &str, locate: impl Fn(&Span) -> Span) -> Result<Self, Mistake> {
        let mut tokens = tokens(text).map_err(|mistake| Mistake { span: locate(&mistake.span), ..mistake })?;
        for token in &mut tokens {
            token.span = locate(&token.span);
        }
        let end = text.trim_end().len();
        let mut parser = Parser { tokens: &tokens, next: 0, end: locate(&(end..end)), terms: Vec::new(), nesting: 0 };
        parser.expression(0)?;
        if parser.peek().is_some() {
            return Err(parser.expected("an operator"));
        }
        Ok(Self { canonical: canonical(&parser.terms), terms: parser.terms })
    }
}

/// Writes `terms` out again. Saved worlds are told apart by this text, so it never changes.
fn canonical(terms: &[Spanned<Term>]) -> String {
    const ATOM: u8 = u8::MAX;
    let bound = |(text, binding): (String, u8), least: u8| if binding < least { format!("({text})") } else { text };
    let mut stack: Vec<(String, u8)> = Vec::new();
    for term in terms {
        let mut operand = |least| bound(stack.pop().expect("a term follows its operands"), least);
        let written = match &term.value {
            Term::Number(number) => (number.to_string(), ATOM),
            Term::Name(name) => (name.clone(), ATOM),
            Term::Negate => (format!("-{}", operand(SIGN)), SIGN),
            Term::Not => (format!("not {}", operand(NOT)), NOT),
            Term::Infix(infix) => {
                let &(symbol, _, binding) = INFIXES.iter().find(|known| known.1 == *infix).expect("all are listed");
                let (right, left) = (operand(binding + 1), operand(binding + u8::from(binding == COMPARISON)));
                (left + " " + symbol + " " + &right, binding)
            }
            Term::Call { name, arguments } => {
                let mut arguments = Vec::from_iter((0..*arguments).map(|_| operand(0)));
                arguments.reverse();
                (format!("{}({})", name.value, arguments.join(", ")), ATOM)
            }
        };
        stack.push(written);
    }
    stack.swap_remove(0).0
}

struct Parser<'a> {
    tokens: &'a [Spanned<Token<'a>>],
    next: usize,
    end: Span,
    terms: Vec<Spanned<Term>>,
    nesting: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Option<Token<'a>> {
        self.tokens.get(self.next).map(|token| token.value)
    }

    fn here(&self) -> Span {
        self.tokens.get(self.next).map_or(&self.end, |token| &token.span).clone()
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let found = self.peek() == Some(Token::Symbol(symbol));
        self.next += usize::from(found);
        found
    }

    fn expected(&self, what: &str) -> Mistake {
        let found = self.peek().map_or("the expression ends".into(), |token| format!("found `{token}`"));
        Mistake::new(&self.here(), format!("expected {what}, but {found}"))
    }

    /// Adds a term that reaches from `start` to the last token read.
    fn push(&mut self, start: usize, value: Term) {
        self.terms.push(Spanned { value, span: start..self.tokens[self.next - 1].span.end });
    }

    /// Reads operands joined by operators that bind tighter than `floor`.
    fn expression(&mut self, floor: u8) -> Result<(), Mistake> {
        let start = self.here().start;
        self.operand()?;
        let mut compared = false;
        while let Some(&(_, infix, binding)) =
            INFIXES.iter().find(|&&(symbol, _, binding)| binding > floor && self.peek() == Some(Token::Symbol(symbol)))
        {
            if binding == COMPARISON && std::mem::replace(&mut compared, true) {
                return Err(Mistake::new(&self.here(), "comparisons cannot be chained").help("write `a < b and b < c`"));
            }
            self.next += 1;
            self.expression(binding)?;
            self.push(start, Term::Infix(infix));
        }
        Ok(())
    }

    /// The same within a bracket or a sign.
    fn nested(&mut self, floor: u8) -> Result<(), Mistake> {
        if self.nesting == MOST_NESTING {
            let message = format!("the expression is nested more than {MOST_NESTING} deep");
            return Err(Mistake::new(&self.here(), message).help("move a part of it to a field of its own"));
        }
        self.nesting += 1;
        self.expression(floor)?;
        self.nesting -= 1;
        Ok(())
    }

    fn operand(&mut self) -> Result<(), Mistake> {
        let span = self.here();
        let Some(token @ (Token::Number(_) | Token::Name(_) | Token::Symbol("(" | "-" | "+" | "not"))) = self.peek()
        else {
            return Err(self.expected("a number, a name or `(`"));
        };
        self.next += 1;
        let term = match token {
            Token::Number(number) => Term::Number(number),
            Token::Name(name) if self.eat("(") => {
                let arguments = self.arguments(name == "spline")?;
                Term::Call { name: Spanned { value: name.into(), span: span.clone() }, arguments }
            }
            Token::Name(name) => Term::Name(name.into()),
            Token::Symbol("not") => self.nested(NOT).map(|()| Term::Not)?,
            Token::Symbol("-") => self.nested(SIGN).map(|()| Term::Negate)?,
            Token::Symbol("+") => return self.nested(SIGN),
            Token::Symbol(_) => {
                self.nested(0)?;
                return if self.eat(")") { Ok(()) } else { Err(self.expected("an operator or `)`")) };
            }
        };
        self.push(span.start, term);
        Ok(())
    }

    /// Reads up to the closing bracket. With `pairs`, all after the first are `a: b`, which counts as two.
    fn arguments(&mut self, pairs: bool) -> Result<usize, Mistake> {
        let mut count = 0;
        while !self.eat(")") {
            self.nested(0)?;
            count += 1;
            if pairs && count > 1 {
                if !self.eat(":") {
                    return Err(self.expected("`:`").help("a spline looks like `spline(v, -1: 40, 0: 64, 1: 120)`"));
                }
                self.nested(0)?;
                count += 1;
            }
            if !self.eat(",") && self.peek() != Some(Token::Symbol(")")) {
                return Err(self.expected("an operator, `,` or `)`"));
            }
        }
        Ok(count)
    }
}
