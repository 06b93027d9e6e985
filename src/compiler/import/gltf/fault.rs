//! Describes an error in a scene's data that is not yet tied to an object.

use draco_gltf::{Error, GltfError};

use crate::base::diagnostic::Code;
use crate::compiler::limits::{self, Exceeded};

pub(super) struct Fault {
    pub code: Code,
    pub why: String,
}

impl From<String> for Fault {
    fn from(why: String) -> Fault {
        Fault { code: Code::BadValue, why }
    }
}

impl From<Exceeded> for Fault {
    fn from(exceeded: Exceeded) -> Fault {
        Fault { code: Code::OverLimit, why: exceeded.to_string() }
    }
}

/// Strips the crate's own prefixes from the message.
impl From<Error> for Fault {
    fn from(error: Error) -> Fault {
        Fault::from(match error {
            Error::Container(GltfError::InvalidGlb(why) | GltfError::InvalidGltf(why)) | Error::Extension(why) => why,
            Error::Container(GltfError::ResourceLimitExceeded(why)) | Error::ResourceLimit(why) => {
                let why = format!("the file claims far more data than it holds, {}: {why}", past_the_limit());
                return Fault { code: Code::OverLimit, why };
            }
            Error::Container(GltfError::Unsupported(what)) => format!("{what} is not supported"),
            // The decoder's own message would mean nothing to a mapper.
            Error::Decode(_) => format!("its Draco data is damaged, or unpacks {}", past_the_limit()),
            Error::Validation(faults) => faults.join("; "),
            other => other.to_string(),
        })
    }
}

fn past_the_limit() -> String {
    format!("past the limit of {} times its size or {} GiB", limits::GLTF_EXPANSION, limits::FILE.most >> 30)
}
