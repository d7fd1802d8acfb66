//! Keeps a fix's commands within a project's pins.

use crate::check::Spec;
use crate::compat::Pin;
use crate::report::Fix;

/// Options of pip, uv and conda whose next word is no requirement.
const TAKE_A_VALUE: [&str; 13] = [
    "-c",
    "-e",
    "-f",
    "-i",
    "-n",
    "-r",
    "--extra-index-url",
    "--find-links",
    "--index-url",
    "--no-binary",
    "--only-binary",
    "--python",
    "--target",
];

/// `fix` with each pinned package narrowed to its pin, or else the pin that it would break.
pub fn within(mut fix: Fix, pins: &[Pin]) -> Result<Fix, &Pin> {
    let mut removed: Vec<&Pin> = Vec::new();
    for command in &mut fix.commands {
        let mut words: Vec<_> = command.split(' ').map(String::from).collect();
        let installer = words.iter().position(|it| ["pip", "conda", "mim"].contains(&it.as_str()));
        let Some(verb) = installer.map(|at| at + 1).filter(|at| *at < words.len()) else { continue };
        let removes = match words[verb].as_str() {
            "install" | "create" => false,
            "uninstall" | "remove" => true,
            _ => continue,
        };
        for at in verb + 1..words.len() {
            let word = words[at].trim_matches(['"', '\'']);
            let spec = Spec::parse(word).ok().filter(|_| !TAKE_A_VALUE.contains(&words[at - 1].as_str()));
            let Some((spec, pin)) =
                spec.and_then(|it| Some((it.clone(), pins.iter().find(|pin| pin.name == it.name)?)))
            else {
                continue;
            };
            removed.retain(|it| it.name != pin.name);
            if removes {
                removed.push(pin);
                continue;
            }
            let both = spec.range.and(&pin.range);
            match spec.range.pin() {
                Some(version) if pin.excludes_all_of(version) => return Err(pin),
                Some(_) => {}
                None if both.is_empty() => return Err(pin),
                // There is nothing to upgrade to.
                None if pin.range.pin().is_some()
                    && words.iter().any(|it| it == "-U" || it == "--upgrade") =>
                {
                    return Err(pin);
                }
                None => {
                    let name = word.split(|c| "<>=!~".contains(c)).next().unwrap_or(word);
                    words[at] = format!("\"{name}{both}\"");
                }
            }
        }
        *command = words.join(" ");
    }
    let told = pins.iter().find(|pin| fix.commands.is_empty() && tells_to_move(&fix.summary, &pin.name));
    removed.first().copied().or(told).map_or(Ok(fix), Err)
}

/// Advice in words alone cannot be narrowed.
fn tells_to_move(summary: &str, name: &str) -> bool {
    let summary = summary.to_lowercase();
    ["upgrade", "downgrade", "update", "newer", "older"]
        .iter()
        .any(|verb| summary.contains(&format!("{verb} {name}")))
}

/// What stands in for fixes that all break a pin.
pub fn blocked_by(pin: &Pin) -> Fix {
    let summary = format!(
        "The known repairs go against this project's requirement `{pin}`, so the way forward is for its maintainers to choose."
    );
    Fix { summary, ..Fix::default() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(commands: &[&str], pin: &str) -> Option<String> {
        let mut pins = Vec::new();
        Pin::add(&mut pins, pin).unwrap();
        let fix = Fix { commands: commands.iter().map(ToString::to_string).collect(), ..Fix::default() };
        within(fix, &pins).ok().map(|it| it.commands.join("; "))
    }

    #[test]
    fn an_open_requirement_is_narrowed() {
        assert_eq!(kept(&["pip install -U NumPy x"], "numpy<2").unwrap(), "pip install -U \"NumPy<2\" x");
        assert_eq!(
            kept(&["pip install \"jax[cuda]>=0.4\""], "jax<0.5").unwrap(),
            "pip install \"jax[cuda]>=0.4,<0.5\""
        );
    }

    #[test]
    fn what_keeps_within_a_pin_or_installs_nothing_stays() {
        for command in ["pip install torch==2.7.0+cu128", "pip show torch", "pip install x --no-binary torch"]
        {
            assert_eq!(kept(&[command], "torch>=2.4,<2.8").unwrap(), command);
        }
        assert!(kept(&["pip uninstall -y torch", "pip install torch==2.7.0"], "torch<3").is_some());
        assert!(kept(&["conda create -n a python=3.10"], "python>=3.10.4").is_some());
    }

    #[test]
    fn a_fix_that_needs_another_version_or_none_is_refused() {
        assert_eq!(kept(&["python -m pip install \"numpy<2\""], "numpy>=2"), None);
        assert_eq!(kept(&["uv pip install torch==2.7.0+cu128"], "torch<2.7"), None);
        assert_eq!(kept(&["pip install --upgrade torch"], "torch==2.4.0"), None);
        assert_eq!(
            kept(&["pip uninstall -y opencv-python", "pip install opencv-python-headless"], "opencv-python"),
            None
        );
        assert_eq!(kept(&["conda create -n a python=3.9"], "python>=3.10"), None);
    }
}
