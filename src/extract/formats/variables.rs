//! Environment variables that decide which GPUs a job sees, and which it is compiled for.

use logdoc_rules::fact::Key;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till};
use nom::character::complete::{char, one_of, space0};
use nom::combinator::opt;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use super::tokens::after_each;
use super::{Format, shell};
use crate::extract::lines::Line;
use crate::extract::observation::{Reach, Standing, UNSET};
use crate::extract::reader::Reader;

const VISIBLE: &str = "CUDA_VISIBLE_DEVICES";
const ARCHITECTURES: &str = "TORCH_CUDA_ARCH_LIST";
pub const FORMAT: Format = Format::new(&[VISIBLE, ARCHITECTURES], read).anywhere();

/// What follows a variable's name in a shell, in YAML, or in `os.environ["..."] = "..."`.
fn assigned(text: &str) -> IResult<&str, &str> {
    let quoted = |quote| delimited(char(quote), take_till(move |c| c == quote), char(quote));
    let in_quotes = || alt((quoted('"'), quoted('\'')));
    let python = preceded((one_of("\"'"), opt(char(']')), space0, one_of("=:"), space0), in_quotes());
    let shell = preceded(alt((tag("="), tag(": "))), alt((in_quotes(), take_till(|c| " `)&|".contains(c)))));
    alt((python, shell)).parse(text)
}

fn is_device_list(value: &str) -> bool {
    let is_device = |it: &str| {
        it.parse::<i32>().is_ok() || it.starts_with("GPU-") || it.starts_with("MIG-") || it == "NoDevFiles"
    };
    value.is_empty() || value == UNSET || value.trim_end_matches(',').split(',').map(str::trim).all(is_device)
}

fn read(reader: &mut Reader, line: &Line) {
    for (name, key) in [(VISIBLE, Key::VisibleDevices), (ARCHITECTURES, Key::Architectures)] {
        let Some((_, value)) = after_each(&line.text, name).find_map(|rest| assigned(rest).ok()) else {
            continue;
        };
        if key == Key::VisibleDevices && !is_device_list(value) {
            continue;
        }
        let for_one_command = shell::command(&line.text).is_some_and(|command| command.starts_with(VISIBLE));
        if let Some(fact) = reader.try_state(line, key, value, Standing::Labelled).filter(|_| for_one_command)
        {
            fact.reach = Reach::Run;
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::extract::testing::check;

    #[test]
    fn visible_devices_in_each_syntax() {
        check("$ CUDA_VISIBLE_DEVICES=2,3 python a.py", "visible_devices=2,3");
        check("CUDA_VISIBLE_DEVICES=unset", "visible_devices=unset");
        check("export CUDA_VISIBLE_DEVICES=", "visible_devices=");
        check("os.environ['CUDA_VISIBLE_DEVICES'] = \"-1\"", "visible_devices=-1");
        check("  CUDA_VISIBLE_DEVICES: \"1\"", "visible_devices=1");
        check("LOCAL_RANK: 0 - CUDA_VISIBLE_DEVICES: [0]\nCUDA_VISIBLE_DEVICES=$GPU python a.py", "");
    }

    #[test]
    fn the_architectures_of_a_build() {
        check("export TORCH_CUDA_ARCH_LIST=\"7.0;8.6+PTX\"", "architectures=sm_70 sm_86 compute_86");
    }
}
