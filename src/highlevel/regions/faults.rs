//! Why a region call fails.

use crate::abi::{PAPI_EINVAL, PAPI_EMISC, PAPI_ENOEVNT, PAPI_ENOMEM};
use crate::error::Fault;

pub static NEVER_BEGUN: Fault = Fault::new(
    PAPI_EMISC,
    c"This thread has not called PAPI_hl_region_begin.",
);
pub static NOT_OPEN: Fault = Fault::new(
    PAPI_EINVAL,
    c"This thread has no open region of that name. A region ends on the thread that began it.",
);
pub static NOT_STARTED: Fault =
    Fault::new(PAPI_ENOEVNT, c"This thread is not counting for regions.");
pub static INTERRUPTED: Fault = Fault::new(
    PAPI_EINVAL,
    c"This call came from a signal handler or a wrapper, inside another region call.",
);
pub static OUT_OF_KEYS: Fault =
    Fault::new(PAPI_ENOMEM, c"The process has used up its pthread keys.");
pub static OUT_OF_MEMORY: Fault = Fault::new(
    PAPI_ENOMEM,
    c"There is no memory for another region. With PAPIX_HL_AGGREGATE=1, repeated calls take none.",
);
