//! Compressed and archived input: known by its content, read as far as it is whole, and within limits.

use std::io::{Cursor, Write};

use logdoc::report::Verdict;
use logdoc::{Redactor, Report, analyze};

const CRASH: &str = "RuntimeError: CUDA error: no kernel image is available for execution on the device\n";
const MACHINE: &str = "GPU 0: NVIDIA B200 (UUID: GPU-01)\ntorch==2.4.0+cu121\n";

type Packer = fn(&[u8]) -> Vec<u8>;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn xz(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(0)).unwrap();
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest)
}

fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, name, *bytes).unwrap();
    }
    builder.into_inner().unwrap()
}

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// As a server writes one that it cannot seek in: each member's size comes after it.
fn streamed_zip(bytes: &[u8]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new_stream(Vec::new());
    writer.start_file("a.txt", zip::write::SimpleFileOptions::default()).unwrap();
    writer.write_all(bytes).unwrap();
    writer.finish().unwrap().into_inner()
}

const PACKERS: [(&str, Packer); 7] = [
    ("gzip", gzip),
    ("bzip2", bzip2),
    ("xz", xz),
    ("zstd", zstd),
    ("tar", |bytes| tar(&[("a.log", bytes)])),
    ("zip", |bytes| zip(&[("a.log", bytes)])),
    ("zip", streamed_zip),
];

fn steps(count: u64) -> String {
    (0..count)
        .map(|step| format!("step {step} loss 2.{}\n", step.wrapping_mul(2_654_435_761) % 99_991))
        .collect()
}

#[track_caller]
fn assert_note(report: &Report, words: &str) {
    assert!(report.notes.iter().any(|note| note.contains(words)), "no `{words}` in {:?}", report.notes);
}

#[test]
fn any_two_layers_give_the_report_of_the_text() {
    let text = [MACHINE, CRASH].concat();
    let plain = analyze(text.as_bytes());
    for (inner, pack) in PACKERS {
        assert_eq!(analyze(&pack(text.as_bytes())), plain, "{inner}");
        for (outer, wrap) in PACKERS {
            assert_eq!(analyze(&wrap(&pack(text.as_bytes()))), plain, "{inner} in {outer}");
        }
    }
}

#[test]
fn streams_that_were_appended_are_one_text() {
    for (name, pack) in &PACKERS[..4] {
        let report = analyze(&[pack(MACHINE.as_bytes()), pack(CRASH.as_bytes())].concat());
        assert_eq!(
            (report.incidents[0].line, &*report.incidents[0].causes[0].id),
            (3, "arch.gpu-too-new"),
            "{name}"
        );
    }
}

#[test]
fn the_members_are_one_case_and_evidence_names_each() {
    let members = [("run/smi.txt", MACHINE.as_bytes()), ("run/err.gz", &gzip(CRASH.as_bytes()))];
    for archive in [tar(&members), zip(&members)] {
        let cause = analyze(&archive).incidents.remove(0).causes.remove(0);
        let places: Vec<_> = cause.evidence.iter().map(|it| (it.file.as_deref().unwrap(), it.line)).collect();
        assert_eq!(
            (&*cause.id, &places[..2]),
            ("arch.gpu-too-new", &[("run/err.gz", 1), ("run/smi.txt", 1)][..])
        );
    }
}

#[test]
fn a_truncated_archive_gives_what_came_before_and_says_so() {
    let text = [CRASH, &steps(20_000)].concat();
    for (name, pack) in PACKERS {
        let packed = pack(text.as_bytes());
        let report = analyze(&packed[..packed.len() * 3 / 4]);
        assert_eq!(report.incidents.first().map(|it| it.line), Some(1), "{name}");
        assert_note(&report, &format!("truncated {name} file"));
    }
}

#[test]
fn a_truncated_archive_is_never_called_healthy() {
    let packed = gzip([MACHINE.lines().next().unwrap(), "\n", &steps(2000)].concat().as_bytes());
    assert_eq!(analyze(&packed).verdict, Verdict::Healthy);
    assert_eq!(analyze(&packed[..packed.len() / 2]).verdict, Verdict::Unknown);
}

#[test]
fn a_wrong_checksum_is_told() {
    let mut packed = gzip(CRASH.as_bytes());
    *packed.iter_mut().nth_back(6).unwrap() ^= 1;
    assert_note(&analyze(&packed), "cannot be unpacked to its end as gzip");
}

#[test]
fn nesting_stops_at_eight_layers() {
    let nested = |layers| analyze(&(0..layers).fold(CRASH.as_bytes().to_vec(), |bytes, _| gzip(&bytes)));
    assert_eq!((nested(8).verdict, nested(9).verdict), (Verdict::Failure, Verdict::Unknown));
    assert_note(&nested(40), "more than 8 layers");
}

#[test]
fn a_binary_member_is_named_and_the_others_are_read() {
    let weights: Vec<_> = (0..9000_u32).map(|n| (n.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    let report = analyze(&tar(&[("model.pt", &weights), ("a.log", CRASH.as_bytes())]));
    assert_eq!(report.incidents[0].file.as_deref(), Some("a.log"));
    assert_note(&report, "model.pt is binary data");
}

fn redacted(input: &[u8]) -> (String, Option<String>) {
    let mut output = Vec::new();
    let error = Redactor::new().redact(input, &mut output).err().map(|it| it.to_string());
    (String::from_utf8(output).unwrap(), error)
}

#[test]
fn no_packing_or_encoding_carries_a_secret_past_the_redactor() {
    let (line, masked) = ("DB_PASSWORD=x7Kq92mZp4\n", "DB_PASSWORD=REDACTED\n");
    let utf_16: Vec<_> = format!("\u{feff}{line}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(redacted(&gzip(&utf_16)), (masked.into(), None));
    let (text, error) = redacted(&tar(&[("home/mkoch/a.log", line.as_bytes()), ("core", &[1; 99])]));
    assert!(text.ends_with(&format!("a.log <==\n{masked}")), "{text}");
    assert_eq!(error.as_deref(), Some("core is binary data, not a text log."));
}
