//! Identifies a failure by its message alone, so that the identity survives a rerun and a change of rules.
//!
//! Users store fingerprints, so no change here may alter one.

use crate::report::Location;

/// Later words and sentences are advice and circumstances, and a long message is cut.
const MOST_WORDS: usize = 24;
const MOST_SENTENCES: usize = 2;
/// The words after which a number says what went wrong.
const NUMBERED: [&str; 8] = ["error", "errno", "winerror", "code", "exitcode", "status", "signal", "xid"];
/// Units that follow a size, and the words of a logger's prefix.
const VARYING: [&str; 17] = [
    "bytes", "KiB", "MiB", "GiB", "TiB", "KB", "MB", "GB", "ms", "ERROR", "CRITICAL", "FATAL", "WARNING",
    "INFO", "E", "W", "rank",
];

/// The message from its exception's type on, without the words that a logger or a launcher put before it.
fn own_part(message: &str) -> &str {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let typed = ["Error:", "Exception:"].iter().flat_map(|ending| message.match_indices(ending)).filter_map(
        |(at, _)| {
            let start = message[..at].trim_end_matches(is_name).len();
            (start < at).then_some(start)
        },
    );
    let recorded =
        message.match_indices("] ").map(|(at, _)| at + 2).take_while(|at| *at < 160).filter(|at| {
            message[..at - 2].rsplit_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok())
        });
    &message[typed.min().or(recorded.last()).unwrap_or(0)..]
}

/// What stays of one word: no folder, and no digits but those of a quoted name, a library or a symbol.
fn steady(word: &str, follows: &str) -> Vec<String> {
    let is_path = word.contains(['/', '\\']);
    let name = word.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or(word);
    let digits = |text: &str| text.bytes().filter(u8::is_ascii_digit).count();
    let pieces = name
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|it| !it.is_empty() && !VARYING.contains(it));
    let bare = word.trim_matches(|c: char| !c.is_ascii_alphanumeric());
    let is_code = NUMBERED.contains(&follows) && !bare.is_empty() && digits(bare) == bare.len();
    let is_library = name.contains(".so") && name.contains("lib") || name.contains(".dll");
    if is_code || is_library && !name.contains(".cpython") || name.starts_with("_Z") {
        return pieces.map(String::from).collect();
    }
    let is_quoted = word.starts_with(['\'', '"', '`']) && !is_path;
    // An unquoted word with a digit is a host, a time, a device or a place in the source.
    if digits(name) > 0 && !is_quoted && !is_path {
        return Vec::new();
    }
    let is_named = |piece: &&str| {
        digits(piece) == 0
            || is_quoted && digits(piece) <= 2 && !piece.starts_with(|c: char| c.is_ascii_digit())
    };
    let kept = pieces.flat_map(|piece| piece.split('_')).filter(|it| !it.is_empty()).filter(is_named);
    kept.map(String::from).collect()
}

/// Hashes a message without what varies from run to run. Where only a type is left, the function that raised it counts.
///
/// The hash is FNV-1a, written out so that no dependency can change it.
pub fn fingerprint(message: &str, location: Option<&Location>) -> String {
    let (mut words, mut sentences, mut previous) = (Vec::new(), 0, String::new());
    for word in own_part(message).split(' ').filter(|it| !it.contains('…')) {
        let kept = steady(word, &previous);
        previous = word.trim_matches(|c: char| !c.is_ascii_alphanumeric()).to_ascii_lowercase();
        words.extend(Some(kept.join(" ")).filter(|it| !it.is_empty()));
        sentences += usize::from(word.len() > 1 && word.ends_with('.') && !word.ends_with(".."));
        if words.len() == MOST_WORDS || sentences == MOST_SENTENCES {
            break;
        }
    }
    if let Some(location) = location.filter(|_| words.len() <= 1) {
        words.extend(steady(&format!("/{}", location.file), "").into_iter().chain(location.function.clone()));
    }
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", words.join(" ").bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

#[cfg(test)]
mod tests {
    fn of(message: &str) -> String {
        super::fingerprint(message, None)
    }

    #[test]
    fn a_stored_value_stays() {
        assert_eq!(of("KeyError: 'loss'"), "60b1413110fbbe41");
    }

    #[test]
    fn a_rerun_keeps_it() {
        for (one, other) in [
            (
                "E0302 14:42:21 a/alloc.cc:12] GPU 0 refused 20.00 MiB at 0x7f3a",
                "E1130 09:01:55 b/pool.cc:97] GPU 3 refused 1.5 GiB at 0x55e1",
            ),
            (
                "gpu-17:812:900 [2] init.cc:9 NCCL WARN no device",
                "ip-10-0-3-4:77:78 [0] init.cc:9 NCCL WARN no device",
            ),
            ("2026-03-02 trainer - ERROR - gave up: KeyError: 'loss'", "KeyError: 'loss'"),
            (
                "torch.cuda.OutOfMemoryError: Out of memory. Wanted 2 GiB. Process 7 has more.",
                "torch.OutOfMemoryError: Out of memory. Wanted 512 bytes.",
            ),
            ("OSError: cannot open '/data/ann/step_100.pt'", r"OSError: cannot open 'C:\runs\step_9000.pt'"),
            ("RuntimeError: found 'cuda:0' on node07", "RuntimeError: found 'cuda:5' on worker-a3"),
        ] {
            assert_eq!(of(one), of(other), "{one}");
        }
    }

    #[test]
    fn another_name_code_library_or_symbol_changes_it() {
        for (one, other) in [
            ("No module named 'cv2'", "No module named 'yaml'"),
            ("No module named 'boto'", "No module named 'boto3'"),
            ("exited with code 137", "exited with code 139"),
            ("libcudnn.so.8: cannot open", "libcudnn.so.9: cannot open"),
            ("undefined symbol: _ZN3c104cuda9SetDeviceEi", "undefined symbol: _ZN2at4_ops5zeros4callEv"),
        ] {
            assert_ne!(of(one), of(other), "{one}");
        }
    }

    #[test]
    fn bare_assertions_differ_by_their_function() {
        let failed_in = |function: &str, line: u32| {
            let log = format!(
                "Traceback (most recent call last):\n  File \"/srv/a.py\", line {line}, in {function}\n    assert ok\nAssertionError"
            );
            crate::analyze(log.as_bytes()).incidents.remove(0).fingerprint
        };
        assert_eq!(failed_in("load", 3), failed_in("load", 9));
        assert_ne!(failed_in("load", 3), failed_in("save", 3));
    }
}
