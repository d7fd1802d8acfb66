//! What the bot says on a thread. `tests/services/` has its dealings with the services.

use logdoc::bot::{Kind, MARK, Reply, Responder, Thread};

const NO_KERNEL: &str = "RuntimeError: CUDA error: no kernel image is available for execution on the device";
const TOO_NEW: &str = "I have an RTX 5090 and torch==2.4.0+cu121.";

/// A thread of (author, text), opened by `ana`.
fn thread(posts: &[(&str, &str)]) -> Thread {
    let mut thread = Thread::new("ana", "It crashes");
    posts.iter().for_each(|(author, text)| thread.post(author, text));
    thread
}

fn reply(posts: &[(&str, &str)]) -> Reply {
    Responder::default().reply(&thread(posts))
}

fn pinned(pins: &[&str], post: &str) -> String {
    let mut responder = Responder::default();
    pins.iter().for_each(|pin| responder.pin(pin).unwrap());
    responder.reply(&thread(&[("ana", post)])).comment.unwrap()
}

fn cause_ids(comment: &str) -> Vec<String> {
    logdoc::rules::Rules::default().cause_ids().filter(|id| comment.contains(id)).map(String::from).collect()
}

#[test]
fn a_question_becomes_a_diagnosis_when_the_author_answers() {
    insta::assert_snapshot!("question", reply(&[("ana", NO_KERNEL)]).comment.unwrap());
    insta::assert_snapshot!("diagnosis", reply(&[("ana", NO_KERNEL), ("ana", TOO_NEW)]).comment.unwrap());
}

#[test]
fn a_comment_holds_no_cause_id_but_its_diagnosis() {
    let mut kinds = Vec::new();
    for entry in std::fs::read_dir("corpus").unwrap().map(|it| it.unwrap().path()) {
        if entry.extension().is_some_and(|it| it == "log") {
            let reply = reply(&[("ana", &String::from_utf8_lossy(&std::fs::read(&entry).unwrap()))]);
            assert_eq!(cause_ids(&reply.update), Vec::from_iter(reply.cause), "{}", entry.display());
            assert!(reply.update.starts_with(MARK) && reply.update.contains("a bot"));
            kinds.push(reply.kind);
        }
    }
    assert!([Kind::Diagnosis, Kind::Question, Kind::Silence].iter().all(|it| kinds.contains(it)));
}

#[test]
fn another_persons_machine_changes_nothing_even_when_quoted() {
    let alone = reply(&[("ana", NO_KERNEL)]);
    let me_too = format!("Me too! {TOO_NEW}");
    assert_eq!(reply(&[("ana", NO_KERNEL), ("bo", &me_too)]).cause, None);
    for quote in
        [format!("> {me_too}\n\nThanks."), format!("[quote=\"bo, post:2\"]\n{me_too}\n[/quote]\nThanks.")]
    {
        let quoting = reply(&[("ana", NO_KERNEL), ("bo", &me_too), ("ana", &quote)]);
        assert_eq!((quoting.kind, quoting.fingerprint), (alone.kind, alone.fingerprint.clone()));
    }
    assert_eq!(
        reply(&[("ana", "How do I train?"), ("bo", &format!("{NO_KERNEL}\n{TOO_NEW}"))]).kind,
        Kind::Silence
    );
}

#[test]
fn the_title_folded_blocks_and_text_attachments_are_read() {
    let diagnosis = |thread: &Thread| Responder::default().reply(thread).cause;
    let mut titled = Thread::new("ana", NO_KERNEL);
    titled.post(
        "ana",
        &format!("<details><summary>Set-up</summary>\r\n\r\n```\r\n{TOO_NEW}\r\n```\r\n</details>"),
    );
    assert_eq!(diagnosis(&titled).unwrap(), "arch.gpu-too-new");

    let utf16: Vec<_> = format!("\u{feff}{NO_KERNEL}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    std::io::Write::write_all(&mut gzip, NO_KERNEL.as_bytes()).unwrap();
    for (author, content, is_read) in
        [("ana", &utf16, true), ("bo", &utf16, false), ("ana", &gzip.finish().unwrap(), false)]
    {
        let mut attached = thread(&[("ana", TOO_NEW)]);
        attached.attach(author, "crash.log", content);
        assert_eq!(diagnosis(&attached).is_some(), is_read);
    }
}

#[test]
fn a_templates_example_is_no_fact() {
    assert_eq!(
        reply(&[("ana", &format!("<!-- For example: {TOO_NEW} -->\n{NO_KERNEL}"))]).kind,
        Kind::Question
    );
}

#[test]
fn it_is_silent_where_it_has_nothing_to_add() {
    let own_bug = |error| {
        format!(
            "Traceback (most recent call last):\n  File \"train.py\", line 8, in main\n    step(x)\n{error}"
        )
    };
    let mut rash = Responder::default();
    rash.set_threshold(0.0).unwrap();
    for post in [
        String::new(),
        "![image](https://example.org/screenshot.png)".into(),
        format!("{TOO_NEW} Could you add a flag for the seed?"),
        own_bug("KeyError: 'labels'"),
        own_bug("ZeroDivisionError: division by zero"),
        own_bug("RuntimeError: mat1 and mat2 shapes cannot be multiplied (1x2 and 6x64)"),
        own_bug("FileNotFoundError: [Errno 2] No such file or directory: 'data/train.csv'"),
    ] {
        assert_eq!(rash.reply(&thread(&[("ana", &post)])).comment, None, "{post}");
    }
}

#[test]
fn talk_of_an_error_gets_no_comment() {
    for (title, post) in [
        (NO_KERNEL, "![image](https://example.org/screenshot.png)"),
        ("[Feature] A clearer message", &format!("{NO_KERNEL}\n{TOO_NEW}")),
        ("Memory", "We should free the cache after CUDA out of memory."),
    ] {
        let mut thread = Thread::new("ana", title);
        thread.post("ana", post);
        assert_eq!(Responder::default().reply(&thread).comment, None, "{title}");
    }
}

#[test]
fn no_question_is_asked_again_once_it_is_answered() {
    let hidden = "$ python train.py\nRuntimeError: No CUDA GPUs are available";
    let with_a_gpu = format!("{hidden}\nGPU 0: NVIDIA A100-SXM4-40GB\nNvidia driver version: 550.54.15");
    let build = format!("{NO_KERNEL}\nRTX 3090, torch==2.4.0+cu121");
    for (post, command, answer) in [
        (hidden, "nvidia-smi\n", "bash: nvidia-smi: command not found"),
        (&with_a_gpu, "getenv", "CUDA_VISIBLE_DEVICES=unset"),
        (&build, "get_arch_list", "['sm_50', 'sm_60', 'sm_70', 'sm_75', 'sm_80', 'sm_86', 'sm_90']"),
    ] {
        assert!(reply(&[("ana", post)]).comment.unwrap().contains(command), "{command}");
        let answered = reply(&[("ana", post), ("ana", answer)]);
        assert!(
            !answered.update.contains(command) && !answered.update.contains("nothing to add"),
            "{}",
            answered.update
        );
    }
}

#[test]
fn fixes_keep_within_the_projects_pins() {
    let post = format!("{NO_KERNEL}\n{TOO_NEW}");
    assert!(pinned(&[], &post).contains("install torch==2.7.0"));
    let later = pinned(&["torch>=2.9"], &post);
    assert!(
        later.contains("install torch==2.9.0")
            && !later.contains("torch==2.7")
            && !later.contains("torch==2.8")
    );
    assert!(later.contains("The project needs `torch>=2.9` (this is"), "{later}");
    let blocked = pinned(&["torch<2.6"], &post);
    assert!(blocked.contains("requirement `torch<2.6`") && !blocked.contains("pip install"), "{blocked}");
    assert!(
        pinned(&["einops<0.7"], "ModuleNotFoundError: No module named 'einops'")
            .contains("install \"einops<0.7\"")
    );
}

#[test]
fn a_known_issue_is_pointed_to_from_every_thread_but_itself() {
    let mut own_bug = thread(&[("ana", "KeyError: 'labels'")]);
    let mut responder = Responder::default();
    let (fingerprint, url) =
        (responder.reply(&own_bug).fingerprint.unwrap(), "https://example.org/issues/12");
    responder.know(&fingerprint, url, "Fixed in **1.4**.").unwrap();
    let comment = responder.reply(&own_bug).comment.unwrap();
    assert!(
        comment.contains("<https://example.org/issues/12>. Fixed in **1.4**.")
            && cause_ids(&comment).is_empty()
    );
    own_bug.set_url(url);
    assert_eq!(responder.reply(&own_bug).kind, Kind::Silence);
}

#[test]
fn a_job_gets_a_diagnosis_but_no_question() {
    let job = |log: &str| Responder::default().reply_to_job("test @all", log.as_bytes()).unwrap().comment;
    assert_eq!(job(NO_KERNEL), None);
    assert!(job(&format!("{TOO_NEW}\n{NO_KERNEL}")).unwrap().contains("The job `test @all` failed."));
}

#[test]
fn echoed_text_neither_acts_nor_leaks() {
    let token = format!("hf_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iLxo");
    let mut hostile =
        thread(&[("ana", &format!("``` @everyone #12 <img src=x> {token} {NO_KERNEL}\r/close"))]);
    hostile.attach("ana", "`@all` [x](https://example.org).log", format!("{TOO_NEW} @everyone").as_bytes());
    let comment = Responder::default().reply(&hostile).comment.unwrap();
    assert!(comment.contains("@everyone") && comment.contains("@all") && !comment.contains(&token));
    assert!(!comment.lines().any(|line| line.trim_start().starts_with('/')));
    let arena = comrak::Arena::new();
    for node in comrak::parse_document(&arena, &comment, &Default::default()).descendants() {
        match &node.data.borrow().value {
            comrak::nodes::NodeValue::Text(text) => assert!(!text.contains(['@', '#', '<']), "{text}"),
            comrak::nodes::NodeValue::Link(link) => panic!("{}", link.url),
            _ => {}
        }
    }
}

#[test]
fn wrong_settings_are_refused() {
    let mut responder = Responder::default();
    assert!(responder.set_threshold(85.0).is_err() && responder.set_threshold(f64::NAN).is_err());
    responder.pin("numpy<2").unwrap();
    assert_eq!(responder.pin("NumPy>=2").unwrap_err().to_string(), "no version meets numpy<2,>=2");
    assert!(responder.know("12", "https://example.org", "").is_err());
    assert!(responder.know("0123456789abcdef", "javascript:x", "").is_err());
}
