//! A question put to Python or the shell, and its answer: `torch.version.cuda`, then `11.8`.

use logdoc_rules::fact::Key;
use nom::branch::alt;
use nom::bytes::complete::take_while;
use nom::{IResult, Parser};

use super::tokens::{after_each, dotted, version};
use super::{Format, shell};
use crate::extract::lines::Line;
use crate::extract::observation::Standing::Stated;
use crate::extract::reader::{Claim, Reader};
use crate::extract::signatures;

pub const FORMAT: Format = Format::new(&["print(torch.", ">>> torch.", "print(tf."], read).with_clues(&[
    "__version__",
    "version.cuda",
    "cudnn.version",
    "cuda.",
    "cuda_compute_",
    "echo $",
    "list_physical",
    "['sm_",
    "['compute_",
]);

const MOST_LOGGED: usize = 24;

const QUESTIONS: [(&str, Key); 10] = [
    (".__version__", Key::PackageVersion),
    ("torch.version.cuda", Key::Runtime),
    ("cudnn.version()", Key::Cudnn),
    ("cuda.is_available()", Key::CudaAvailable),
    ("cuda.device_count()", Key::GpuCount),
    ("cuda.get_device_name(", Key::Gpu),
    ("cuda.get_device_capability(", Key::Capability),
    ("cuda.get_arch_list()", Key::Architectures),
    ("'cuda_compute_capabilities')", Key::Architectures),
    ("echo $CUDA_VISIBLE_DEVICES", Key::VisibleDevices),
];

/// What joins a question to an answer on its own line: `(): `, ` -> `, ` returns `.
fn same_line_answer(text: &str) -> IResult<&str, &str> {
    let (text, joint) = take_while(|c| "0)".contains(c))
        .and(take_while(|c| " :=->`#".contains(c)))
        .map(|(_, joint)| joint)
        .parse(text)?;
    let words = ["is ", "returns ", "gives ", "shows ", "prints "];
    let answer = words.iter().find_map(|word| text.strip_prefix(word)).unwrap_or(text);
    Ok(("", if joint.is_empty() { "" } else { answer }))
}

fn read(reader: &mut Reader, line: &Line) {
    // Someone who was asked for it pastes the answer alone.
    if ["['sm_", "['compute_"].iter().any(|it| line.text.starts_with(it)) && line.text.ends_with("']") {
        state(reader, line, Key::Architectures, "", &line.text);
    }
    let mut asked: Vec<_> =
        QUESTIONS.iter().flat_map(|it| line.text.match_indices(it.0).map(move |(at, _)| (at, it))).collect();
    asked.sort_unstable_by_key(|(at, _)| *at);
    let typed =
        line.text.starts_with(">>> ") || line.text.starts_with("In [") || shell::is_prompt(&line.text);
    let lists_gpus = typed && line.text.contains("list_physical_devices(") && line.text.contains("GPU");
    // TensorFlow logs a good deal before it answers.
    let answer = || reader.lines.after(line).take(MOST_LOGGED).find(|next| next.text.starts_with('['));
    if let Some(empty) = lists_gpus.then(answer).flatten().filter(|it| it.text == "[]") {
        signatures::read_as(reader, &empty, "list_physical_devices('GPU'): []");
    }
    if let (true, [_, ..]) = (typed, &asked[..]) {
        // Several questions are answered on a line each, or on one line with spaces between.
        let answers: Vec<_> = reader.lines.texts_after(line).take(asked.len()).collect();
        let words: Vec<_> = answers.first().map_or(Vec::new(), |first| first.text.split(' ').collect());
        for (index, (at, (_, key))) in asked.iter().enumerate() {
            let on_one_line = asked.len() > 1 && words.len() == asked.len();
            let Some(source) = answers.get(if on_one_line { 0 } else { index }) else { break };
            let answer =
                if on_one_line { words[index] } else { source.text.rsplit("]: ").next().unwrap_or("") };
            if state(reader, source, *key, &line.text[..*at], answer) {
                reader.claim(source, Claim::Read);
            }
        }
    } else if !typed {
        for (at, (question, key)) in asked {
            let answer =
                after_each(&line.text[at..], question).next().and_then(|rest| same_line_answer(rest).ok());
            if let Some((_, answer)) = answer.filter(|(_, answer)| !answer.is_empty()) {
                state(reader, line, *key, &line.text[..at], answer);
            }
        }
    }
}

/// `before` is the text that leads up to the question, which ends in the module for `__version__`.
fn state(reader: &mut Reader, line: &Line, key: Key, before: &str, answer: &str) -> bool {
    let answer = answer.trim_matches(['\'', '"', '`']);
    let first = answer.split([' ', ',', '\'', '"', '`']).next().unwrap_or(answer).trim_end_matches('.');
    let text = match key {
        Key::PackageVersion => {
            let module = before.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or("");
            let name = [("tf", "tensorflow"), ("np", "numpy"), ("cp", "cupy")]
                .into_iter()
                .find(|it| it.0 == module)
                .map_or(module, |it| it.1);
            let Some((_, version)) = version(answer).ok().filter(|_| !name.is_empty()) else { return false };
            reader.state_package(line, name, version, Stated);
            return true;
        }
        Key::Runtime if first == "None" => {
            return reader.try_state(line, Key::CudaBuild, "no", Stated).is_some();
        }
        Key::Runtime | Key::Cudnn => alt((version, dotted)).parse(first).map_or("", |(_, number)| number),
        Key::Gpu if reader.knowledge.gpus().resolve(answer).is_empty() => return false,
        Key::Capability => answer.split(')').next().unwrap_or(answer),
        Key::Architectures if !answer.starts_with('[') => return false,
        Key::VisibleDevices if !answer.starts_with(|c: char| c.is_ascii_digit() || "-GM".contains(c)) => {
            return false;
        }
        Key::Gpu | Key::Architectures => answer,
        _ => first,
    };
    // The answer means most together with its question, which is how the signatures know it.
    if key == Key::CudaAvailable && !line.text.contains("is_available") {
        let whole = Line { text: format!("torch.cuda.is_available(): {text}"), ..line.clone() };
        signatures::read(reader, &whole, &signatures::candidates(reader, &whole));
    }
    reader.try_state(line, key, text, Stated).is_some()
}

#[cfg(test)]
mod tests {
    use crate::extract::testing::check;

    #[test]
    fn a_python_session() {
        check(
            ">>> torch.__version__\n'2.1.0+cu118'\n>>> torch.version.cuda\n'11.8'\n>>> torch.backends.cudnn.version()\n8700
>>> torch.cuda.get_device_name(0)\n'Tesla T4'\n>>> torch.cuda.get_device_capability()\n(7, 5)
In [3]: torch.cuda.get_arch_list()\nOut[3]: ['sm_70', 'compute_70']",
            "architectures=sm_70 compute_70; capability=7.5; cudnn=8.7.0; gpu=Tesla T4; runtime=11.8; torch==2.1.0+cu118",
        );
    }

    #[test]
    fn a_one_line_program() {
        check("$ python -c 'import tensorflow as tf; print(tf.__version__)'\n2.3.1", "tensorflow==2.3.1");
        check(
            "$ python -c 'import torch; print(torch.__version__, torch.version.cuda)'\n2.4.0 None",
            "cuda_build=no; torch==2.4.0",
        );
    }

    #[test]
    fn an_answer_on_the_same_line() {
        check(
            "torch.version.cuda: 11.3\ntorch.cuda.is_available() returns True.",
            "cuda_available=yes; runtime=11.3",
        );
    }

    #[test]
    fn a_list_of_architectures_needs_no_question() {
        check("['sm_80', 'sm_90', 'compute_90']", "architectures=sm_80 sm_90 compute_90");
        check("targets = ['sm_80', 'sm_90']", "");
    }

    #[test]
    fn source_code_answers_nothing() {
        check("print(torch.version.cuda)\n11.8\nn = torch.cuda.device_count()", "");
    }
}
