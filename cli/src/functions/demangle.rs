//! From a symbol to the name in the source.

/// The procedure of a module, as gfortran, Intel's compilers and Flang name it.
fn fortran(symbol: &str) -> Option<String> {
    let of_gnu = || symbol.strip_prefix("__")?.split_once("_MOD_");
    let of_intel = || symbol.strip_suffix('_')?.split_once("_mp_");
    let of_flang = || symbol.strip_prefix("_QM")?.split_once('P');
    let (module, procedure) = of_gnu().or_else(of_intel).or_else(of_flang)?;
    (!module.is_empty() && !module.contains(char::is_uppercase))
        .then(|| format!("{module}::{procedure}"))
}

pub fn demangle(symbol: &str) -> String {
    // Rust's older scheme is valid as C++ too, but would keep its hash and escapes.
    let is_rust = symbol.starts_with("_R") || symbol.contains("17h");
    let rust = || {
        Some(format!(
            "{:#}",
            rustc_demangle::try_demangle(symbol)
                .ok()
                .filter(|_| is_rust)?
        ))
    };
    let cpp = || {
        cpp_demangle::Symbol::new(symbol.strip_prefix("_Z").and(Some(symbol))?)
            .ok()?
            .demangle()
            .ok()
    };
    rust()
        .or_else(cpp)
        .or_else(|| fortran(symbol))
        .unwrap_or_else(|| symbol.to_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_language() {
        for (symbol, name) in [
            ("_ZN4grid5sweepEPdi", "grid::sweep(double*, int)"),
            ("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"),
            ("_RNvCs1234_7mycrate3foo", "mycrate::foo"),
            ("__heat_MOD_step._omp_fn.0", "heat::step._omp_fn.0"),
            ("heat_mp_step_", "heat::step"),
            ("_QMheatPstep", "heat::step"),
            ("dgemm_", "dgemm_"),
            ("f", "f"),
            ("_Znot", "_Znot"),
        ] {
            assert_eq!(super::demangle(symbol), name);
        }
    }
}
