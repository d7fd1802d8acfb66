//! The functions of `page/worker.js`. Inputs are pulled through them, so a file of any size takes bounded memory.
#![expect(
    unsafe_code,
    reason = "the host is given slices, and touches nothing outside them or after the call"
)]

use std::io::{self, Read, Write};

mod imported {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        pub fn read(input: isize, into: *mut u8, room: usize) -> isize;
        pub fn start_text(name: *const u8, length: usize);
        pub fn add_text(bytes: *const u8, length: usize) -> bool;
        pub fn answer(json: *const u8, length: usize);
    }
}

/// One of the host's files.
pub struct Input(isize);

impl Input {
    pub const REQUEST: Self = Self(-1);

    pub fn at(index: usize) -> Self {
        Self(index.cast_signed())
    }
}

impl Read for Input {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = unsafe { imported::read(self.0, into.as_mut_ptr(), into.len()) };
        count.try_into().map_err(|_| io::Error::other("it is a folder, or has changed since it was chosen"))
    }
}

/// A text that the host keeps for display, until it has no more room.
pub struct Text(());

impl Text {
    pub fn start(name: &str) -> Self {
        unsafe { imported::start_text(name.as_ptr(), name.len()) };
        Self(())
    }
}

impl Write for Text {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(if unsafe { imported::add_text(bytes.as_ptr(), bytes.len()) } { bytes.len() } else { 0 })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn answer(json: &serde_json::Value) {
    let json = json.to_string();
    unsafe { imported::answer(json.as_ptr(), json.len()) };
}
