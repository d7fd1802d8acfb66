//! The names of NVIDIA's shared libraries, which carry versions.

use logdoc_rules::fact::Key;
use logdoc_rules::value::{Kind, Value};
use logdoc_rules::version::Version;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1, take_until};
use nom::character::complete::digit1;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use super::Format;
use super::tokens::{bare_words, dotted};
use crate::extract::lines::Line;
use crate::extract::observation::Standing::Derived;
use crate::extract::reader::Reader;

pub const FORMAT: Format = Format::new(&["libcudnn.so.", "libcuda.so.", "libnvidia-ml.so."], read)
    .anywhere()
    .with_clues(&[".so", ".dll"]);

/// `libcudart.so.10.1` and `cudart64_101.dll`, as the library and its number.
fn soname(text: &str) -> IResult<&str, (&str, &str)> {
    let unix = (preceded(tag("lib"), take_until(".so.")), preceded(tag(".so."), dotted));
    let windows = (take_till1(|c: char| c.is_ascii_digit()), delimited(tag("64_"), digit1, tag(".dll")));
    alt((unix, windows)).parse(text)
}

/// The CUDA that a library belongs to, as precisely as its name tells.
///
/// Up to 10.2 the runtime's name carries the minor version; since 11 one name serves the whole major.
/// cuBLAS's `10` stands for 10.1 and 10.2, and the other libraries have numbered themselves since 10.1.
pub fn cuda_of(name: &str) -> Option<Version> {
    let (_, (library, number)) = soname(name).ok()?;
    let Value::Version(cuda) = Kind::Cuda.read(number)? else { return None };
    let follows_cuda = ["cudart", "cublas", "cublasLt", "nvrtc"].contains(&library);
    let is_old = cuda.precision() > 1 && (cuda.major(), cuda.minor()) <= (10, 0);
    let followed_cuda = is_old && ["cufft", "curand", "cusolver", "cusparse"].contains(&library);
    if !(follows_cuda || followed_cuda) {
        return None;
    }
    if cuda.major() >= 11 { cuda.major().to_string().parse().ok() } else { Some(cuda) }
}

/// The cuDNN that a library belongs to.
pub fn cudnn_of(name: &str) -> Option<Version> {
    soname(name).ok().filter(|(_, (library, _))| library.starts_with("cudnn"))?.1.1.parse().ok()
}

/// A file with its whole version in its name is installed; a loader asks for the short name.
fn read(reader: &mut Reader, line: &Line) {
    if !line.text.contains(".so.") {
        return;
    }
    for path in
        bare_words(&line.text).filter(|path| !path.contains("-packages/") && !path.contains("/compat/"))
    {
        let key = match soname(path.rsplit('/').next().unwrap_or(path)) {
            Ok((_, ("cudnn", version))) if version.contains('.') => (Key::SystemCudnn, version),
            Ok((_, ("cuda" | "nvidia-ml", version))) if version.contains('.') => {
                (Key::DriverLibrary, version)
            }
            _ => continue,
        };
        reader.state(line, key.0, key.1, Derived);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::testing::check;

    #[test]
    fn a_soname_gives_its_cuda() {
        let cuda = |name| cuda_of(name).map_or(String::new(), |cuda| cuda.to_string());
        assert_eq!(
            ["libcudart.so.10.1", "cudart64_101.dll", "libcufft.so.9.0"].map(cuda),
            ["10.1", "10.1", "9.0"]
        );
        assert_eq!(
            ["libcudart.so.11.0", "cudart64_110.dll", "libcublasLt.so.12"].map(cuda),
            ["11", "11", "12"]
        );
        assert_eq!(["libcufft.so.10", "libcusparse.so.11", "libcudnn.so.8"].map(cuda), ["", "", ""]);
    }

    #[test]
    fn a_full_name_gives_what_is_installed() {
        check("libcudnn.so.8 -> libcudnn.so.8.9.7", "os=linux; system_cudnn=8.9.7");
        check("libcuda.so.1 -> libcuda.so.535.104.05", "driver_library=535.104.05; os=linux");
        check("/opt/cuda/compat/libcuda.so.550.54.15", "os=linux");
    }
}
