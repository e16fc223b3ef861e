use crate::events::user_file::{UserFile, parse_file};

use super::{damaged, file_of, saved_forms};

const SAMPLE: &str = "# Événements
CPU,other
EVENT,ELSEWHERE,NOT_DERIVED,A
CPU skx
CPU,clx
EVENT,ALIAS,NOT_DERIVED,A,LDESC,\"Long, with \"\"quotes\"\"\",SDESC,'It's short',NOTE,plain
PRESET,PAPI_FP_OPS,DERIVED_ADD,A,B,C
EVENT,LESS,DERIVED_SUB,A,B
EVENT,RATE,DERIVED_PS,A,B
EVENT,RATES,DERIVED_ADD_PS,A,B,C
EVENT,FIRST,DERIVED_CMPD,A,B
EVENT,POST,DERIVED_POSTFIX,N0|N1|3|*|+|,A,B
EVENT,IN,DERIVED_INFIX,N0-(N1+(N2*5)),A,B,\"cpu/event=1,umask=2/\"
";

fn parsed(text: impl AsRef<[u8]>) -> UserFile {
    parse_file(file_of(text).path(), &["SKX"]).unwrap()
}

fn values(file: &UserFile) -> Vec<i64> {
    let formulas = file.events.iter().map(|event| &event.definition.formula);
    formulas
        .map(|f| f.evaluate(|i| [100, 7, 2][i], 1000.0))
        .collect()
}

#[test]
fn every_kind_has_its_value() {
    let file = parsed(SAMPLE);
    assert_eq!(file.problems, []);
    assert_eq!(values(&file), [100, 109, 93, 70, 90, 100, 121, 83]);
    let alias = &file.events[0];
    assert_eq!(alias.long, "Long, with \"quotes\"");
    assert_eq!(
        (&*alias.short, &*alias.definition.note, alias.line),
        ("It's short", "plain", 6)
    );
    assert_eq!(file.events[7].definition.terms[2], "cpu/event=1,umask=2/");
}

#[test]
fn saved_forms_read_alike() {
    let clean = parsed(SAMPLE);
    for form in saved_forms(SAMPLE)
        .into_iter()
        .chain([SAMPLE.replace('\n', ",,\n")])
    {
        assert_eq!(parsed(form), clean);
    }
    let typed = parsed(SAMPLE.to_lowercase().replace(',', " , "));
    assert_eq!(values(&typed), values(&clean));
}

#[test]
fn a_bad_line_is_named_and_the_rest_counts() {
    for (line, cause) in [
        ("EVENT;X;NOT_DERIVED;A", "commas"),
        ("EVENT,X,DERIVED_MUL,A", "not a kind"),
        ("EVENT,X,NOT_DERIVED,A,B", "one base event"),
        ("EVENT,X,DERIVED_INFIX,N0+N1,A", "uses N1"),
        ("EVENT,X,DERIVED_POSTFIX,N0|+|,A", "lacks an operand"),
        ("EVENT,X,NOT_DERIVED,A,NOTE,\"open", "does not end"),
        (
            "EVENT,X,DERIVED_ADD,A,A,A,A,A,A,A,A,A,A,A,A,A",
            "limit is 12",
        ),
    ] {
        let file = parsed(format!("\n{line}\nEVENT,GOOD,NOT_DERIVED,A"));
        let problem = file.problems[0].to_string();
        assert!(
            problem.contains(":2: ") && problem.contains(cause),
            "{problem}"
        );
        assert_eq!(file.events.len(), 1);
    }
}

#[test]
fn limits_are_kept() {
    let refusal = parse_file(file_of("#".repeat((1 << 20) + 1)).path(), &[]).unwrap_err();
    assert!(refusal.to_string().contains("1 MiB"));
    assert_eq!(parsed("junk\n".repeat(5000)).problems.len(), 101);
    let many = parsed("EVENT,X,NOT_DERIVED,A\n".repeat(2000));
    assert_eq!((many.events.len(), many.problems.len()), (1024, 1));
}

#[test]
fn damaged_files_give_only_sound_events() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..500 {
        for event in parsed(damaged(SAMPLE, &mut random)).events {
            assert!(event.definition.formula.term_count() <= event.definition.terms.len());
        }
    }
}
