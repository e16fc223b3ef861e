use crate::formula::Formula;

/// A random expression in infix and postfix, and its value.
fn expression(random: &mut fastrand::Rng, depth: u32, counts: &[i64]) -> (String, String, i64) {
    if depth == 0 {
        let index = random.usize(..counts.len());
        return (format!("N{index}"), format!("N{index}|"), counts[index]);
    }
    let shallower = random.u32(..depth);
    let (a, b) = (
        expression(random, shallower, counts),
        expression(random, depth - 1, counts),
    );
    let (symbol, value) = [
        ('+', a.2.wrapping_add(b.2)),
        ('-', a.2.wrapping_sub(b.2)),
        ('*', a.2.wrapping_mul(b.2)),
    ][random.usize(..3)];
    (
        format!("({}{symbol} {})", a.0, b.0),
        format!("{}{}{symbol}|", a.1, b.1),
        value,
    )
}

#[test]
fn both_notations_are_exact_on_any_counts() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let counts = [(); 4].map(|()| random.i64(0..));
        let (infix, postfix, value) = expression(&mut random, 5, &counts);
        let formula = Formula::parse_infix(&infix).unwrap();
        assert_eq!(formula, Formula::parse_postfix(&postfix).unwrap());
        assert_eq!(formula.postfix(), postfix);
        assert_eq!(formula.evaluate(|i| counts[i], 0.0), value, "{infix}");
    }
}

#[test]
fn whatever_parses_survives_a_round_trip() {
    let mut random = fastrand::Rng::with_seed(2);
    let pieces = [
        "N0", "n1", "2", ".5", "#", "+", "-", "*", "/", "(", ")", " ", "é",
    ];
    let texts = (0..20_000).map(|_| -> String {
        (0..random.usize(..8))
            .map(|_| random.choice(pieces).unwrap())
            .collect()
    });
    let parsed: Vec<_> = texts
        .filter_map(|text| Formula::parse_infix(&text).ok())
        .collect();
    assert!(parsed.len() > 500);
    for formula in parsed {
        assert_eq!(Formula::parse_postfix(&formula.postfix()), Ok(formula));
    }
}

#[test]
fn precedence_and_division() {
    let cases = [
        ("N0-N1-2", 5),
        ("N0-N1*2", 4),
        ("N0/N1*3", 10),
        ("N0/(N1-3)+1", 1),
        ("N0*0.25", 2),
    ];
    for (text, value) in cases {
        let formula = Formula::parse_infix(text).unwrap();
        assert_eq!(formula.evaluate(|i| [10, 3][i], 0.0), value, "{text}");
    }
}

#[test]
fn limits_hold_exactly() {
    let stacked = |n: usize| Formula::parse_postfix(&("N0|".repeat(n) + &"+|".repeat(n - 1)));
    assert_eq!(stacked(32).unwrap().evaluate(|_| 1, 0.0), 32);
    assert!(stacked(33).unwrap_err().to_string().contains("32 deep"));
    let refusal = |text: &str| {
        Formula::parse_infix(&text.repeat(100_000))
            .unwrap_err()
            .to_string()
    };
    assert!(refusal("(").contains("32 deep"));
    assert!(refusal("N0+").contains("more than 256"));
}

#[test]
fn substitution_renumbers_terms() {
    let sum = Formula::sum(2).unwrap();
    let parts = [(sum.clone(), vec![0, 1]), (sum.clone(), vec![2, 0])];
    let whole = Formula::parse_infix("N0-N1")
        .unwrap()
        .substitute(&parts)
        .unwrap();
    assert_eq!(whole.postfix(), "N0|N1|+|N2|N0|+|-|");
    assert_eq!(Formula::identity().substitute(&parts[..1]), Ok(sum.clone()));
    assert!(sum.substitute(&parts[..1]).is_err());
}

#[test]
fn weights_come_only_from_sums_of_multiples() {
    let weights = |text| Formula::parse_infix(text).unwrap().weights(2, 1000.0);
    assert_eq!(weights("2*(N0-N1/4)+N1*3"), Some(vec![2.0, 2.5]));
    assert_eq!(weights("(N0+1)*#-1000"), Some(vec![1000.0, 0.0]));
    for text in [
        "N0*N1",
        "N0/N1",
        "N0+1",
        "N0/0",
        "N0+N1*N1/1000000000000000",
    ] {
        assert_eq!(weights(text), None, "{text}");
    }
}
