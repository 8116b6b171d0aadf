//! Reads `KERNEL(name, threads, across, down)(parameters)` from a source, so that a kernel's shape
//! is written once, and a launch with the wrong arguments is an error instead of a wrong value.

use super::argument::{Encoded, NUMBERS};

/// Warps have 32 or 64 lanes, and a block must be whole warps.
const WIDEST_WARP: u32 = 64;
const MOST_THREADS: u32 = 1024;

struct Parameter {
    declaration: String,
    type_name: String,
    is_pointer: bool,
}

pub(super) struct Signature {
    pub threads: u32,
    /// The items that one block covers, across and down.
    pub cover: [u32; 2],
    parameters: Vec<Parameter>,
}

impl Signature {
    pub fn find(body: &str, kernel: &str) -> Result<Self, String> {
        let code = body.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code));
        let code = code.collect::<Vec<_>>().join("\n");
        let declarations = code.split("KERNEL(").skip(1).filter_map(|rest| {
            let (shape, rest) = rest.split_once(')')?;
            let (parameters, _) = rest.trim_start().strip_prefix('(')?.split_once(')')?;
            Some((shape.split(',').map(str::trim).collect::<Vec<_>>(), parameters))
        });
        let (shape, parameters) = only(declarations.filter(|(shape, _)| shape[0] == kernel))
            .ok_or("it must be declared exactly once")?;
        let [_, threads, across, down] = shape[..] else {
            return Err("its KERNEL must have four arguments".to_owned());
        };
        let threads = constant(&code, threads)?;
        if !threads.is_multiple_of(WIDEST_WARP) || threads > MOST_THREADS {
            return Err(format!("its threads must be a multiple of 64 up to 1024, not {threads}"));
        }
        Ok(Self {
            threads,
            cover: [constant(&code, across)?, constant(&code, down)?],
            parameters: parameters.split(',').map(Parameter::parse).collect(),
        })
    }

    pub fn check(&self, arguments: &[Encoded]) -> Result<(), String> {
        if arguments.len() != self.parameters.len() {
            let (wanted, given) = (self.parameters.len(), arguments.len());
            return Err(format!("it takes {wanted} arguments, not {given}"));
        }
        for (parameter, argument) in self.parameters.iter().zip(arguments) {
            // Behind a pointer, a name that is not a number's may be an alias such as `Sample`.
            let maybe_alias = parameter.is_pointer && !NUMBERS.contains(&&*parameter.type_name);
            if parameter.is_pointer != argument.is_pointer
                || (parameter.type_name != argument.type_name && !maybe_alias)
            {
                let star = if argument.is_pointer { "*" } else { "" };
                return Err(format!(
                    "`{}` was given {}{star}",
                    parameter.declaration, argument.type_name
                ));
            }
        }
        Ok(())
    }
}

impl Parameter {
    fn parse(declaration: &str) -> Self {
        let mut words = declaration.split(|c: char| c.is_whitespace() || c == '*');
        Self {
            declaration: declaration.trim().to_owned(),
            type_name: words.find(|word| !["", "const"].contains(word)).unwrap_or("").to_owned(),
            is_pointer: declaration.contains('*'),
        }
    }
}

/// A positive literal, or the name of one: `constexpr i32 NAME = 256;`.
fn constant(code: &str, name: &str) -> Result<u32, String> {
    let definition = format!("constexpr i32 {name} =");
    let values = code.split(&definition).skip(1).filter_map(|rest| Some(rest.split_once(';')?.0));
    let literal = only(values).unwrap_or(name).trim().parse().ok().filter(|&value| value > 0);
    literal.ok_or_else(|| format!("`{name}` must be defined once, as `{definition} <number>;`"))
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
