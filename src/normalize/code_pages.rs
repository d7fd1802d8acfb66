//! Reads the lines that are not UTF-8 in the legacy code page that fits them best.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use super::{Editor, lines_with};
use crate::input::is_binary;

/// The bytes of such lines by which the code page is told.
const SAMPLE: usize = 4096;

/// Where `text` is not UTF-8, apart from the characters that its ends cut through.
fn faults(text: &[u8]) -> impl Iterator<Item = usize> {
    let mut at = text.iter().take(3).take_while(|byte| **byte & 0xc0 == 0x80).count();
    std::iter::from_fn(move || {
        let fault = at + Encoding::utf8_valid_up_to(&text[at..]);
        at = memchr::memchr2(b'\n', b'\r', &text[fault..]).map_or(text.len(), |end| fault + end);
        str::from_utf8(&text[fault..at]).err()?.error_len().or((at < text.len()).then_some(1)).map(|_| fault)
    })
}

/// A line that a logger cut inside a character is still UTF-8.
fn is_legacy(line: &[u8]) -> bool {
    let count = |(valid, invalid), chunk: std::str::Utf8Chunk| {
        (valid + chunk.valid().chars().filter(|c| c.len_utf8() > 2).count(), invalid + chunk.invalid().len())
    };
    let (valid, invalid) = line.utf8_chunks().fold((0, 0), count);
    valid <= invalid
}

pub fn decode(editor: &mut Editor) {
    let text = editor.text;
    if faults(text).next().is_none() || is_binary(text) {
        return;
    }
    let lines: Vec<_> =
        lines_with(text, faults(text)).filter(|line| is_legacy(&text[line.clone()])).collect();
    // The English around a few foreign words would only blur them.
    let foreign = lines
        .iter()
        .flat_map(|line| text[line.clone()].split(|byte| *byte == b':'))
        .filter(|it| !it.is_ascii());
    let sample: Vec<_> = foreign.flat_map(|part| part.iter().chain(b"\n")).take(SAMPLE).copied().collect();
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, false);
    let encoding = detector.guess(None, Utf8Detection::Deny);
    // Word by word, so that a place in a long line stays where it is. No code page has a space inside a character.
    for line in lines {
        let mut start = line.start;
        for word in text[line].split(|byte| *byte == b' ') {
            if !word.is_ascii() {
                editor.replace(
                    start..start + word.len(),
                    encoding.decode_without_bom_handling(word).0.as_bytes(),
                );
            }
            start += word.len() + 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{BIG5, EUC_KR, GBK, IBM866, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

    use super::super::check;

    #[test]
    fn one_message_tells_its_code_page() {
        for (encoding, message) in [
            (GBK, "找不到指定的模块。"),
            (BIG5, "找不到指定的模組。"),
            (SHIFT_JIS, "指定されたモジュールが見つかりません。"),
            (EUC_KR, "지정된 모듈을 찾을 수 없습니다."),
            (WINDOWS_1251, "Не найден указанный модуль."),
            (IBM866, "Не найден указанный модуль."),
            (WINDOWS_1252, "Le module spécifié est introuvable."),
        ] {
            let line = format!("ImportError: DLL load failed while importing _C: {message}\n");
            check(["█ 3%\n".as_bytes(), &encoding.encode(&line).0].concat(), &format!("█ 3%\n{line}"));
        }
    }

    #[test]
    fn a_cut_character_does_not_change_the_rest_of_its_line() {
        check(["████".as_bytes(), b"\xe2\x96\nok\n"].concat(), "████\u{fffd}\nok\n");
    }
}
