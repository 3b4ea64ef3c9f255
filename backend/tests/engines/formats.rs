//! `printf` and `scanf`. Where the host has glibc, `printf` is also compared with it at random.

use crate::{assert_prints, main_with};

#[test]
fn printf_follows_c() {
    for (arguments, expected) in [
        (r#""%5d|%-5d|%05d|%+d|% d", 42, 42, -42, 0, 7"#, "   42|42   |-0042|+0| 7"),
        (r#""%.0d|%#o|%#x|%#X|%08.3d", 0, 8, 0, 255, 5"#, "|010|0|0XFF|     005"),
        (r#""%hhd %hu %lu", 200, -1, -1"#, "-56 65535 18446744073709551615"),
        (r#""%*d|%.*f|%c|%.2s|%%", -3, 1, -1, 0.5, 65, "text""#, "1  |0.500000|A|te|%"),
        (r#""%.0f %.0f %#.0f %.1f", 0.5, 1.5, 2.5, -0.0"#, "0 2 2. -0.0"),
        (
            r#""%g %g %g %#g %.0e", 100000.0, 999999.5, 0.0001, 1.0, 25.0"#,
            "100000 1e+06 0.0001 1.00000 2e+01",
        ),
        (
            r#""%a %a %.0a %.1A %a", 0.1, 0.0, 1.5, 1.03125, 5e-324"#,
            "0x1.999999999999ap-4 0x0p+0 0x2p+0 0X1.0P+0 0x0.0000000000001p-1022",
        ),
        (r#""%05f|%f|%G", -inf, nan, inf"#, " -inf|nan|INF"),
    ] {
        let main = main_with(&format!("%n = printf {arguments}\nprintf \" %d\", %n"));
        assert_prints(&main, "", &format!("{expected} {}", expected.len()));
    }
    assert_prints(
        &main_with(r#"printf "%.70000f", 0.5"#),
        "",
        &format!("0.5{}", "0".repeat(69_999)),
    );
}

/// Each row has what `scanf` returns, the value afterwards, and the next byte of the input.
#[test]
fn scanf_follows_c() {
    for (format, ty, input, expected) in [
        ("%d", "i32", " \n-12x", "1 -12 120"),
        ("%d", "i32", "x", "0 9 120"),
        ("%d", "i32", "  ", "-1 9 -1"),
        ("%2d", "i32", "123", "1 12 51"),
        ("%i", "i32", "0x1F", "1 31 -1"),
        ("%i", "i32", "019", "1 1 57"),
        ("%*d ,%x", "i32", "5 ,ff", "1 255 -1"),
        ("a%d", "i32", "b1", "0 9 98"),
        ("%*s%d", "i32", " a1 2", "1 2 -1"),
        ("%*2s%d", "i32", "a12", "1 2 -1"),
        ("%*s%d", "i32", " ", "-1 9 -1"),
        ("%*3c%d", "i32", " 123", "1 3 -1"),
        ("%*[a-c]%d", "i32", "cab1", "1 1 -1"),
        ("%*[a-c]%d", "i32", " a1", "0 9 32"),
        ("%*2[0-9]%d", "i32", "123", "1 3 -1"),
        ("%*[]x-]%d", "i32", "]-x1", "1 1 -1"),
        ("%*[^]1]%d", "i32", "a ]", "0 9 93"),
        ("%*[c-a]%d", "i32", "c-ab", "0 9 98"),
        ("%%%d", "i32", " %1", "1 1 -1"),
        ("%*d%n", "i32", " 12 ", "0 3 32"),
        ("%n%*d", "i32", "", "-1 0 -1"),
        ("a%ln", "i64", "b", "0 9 98"),
        ("%ld", "i64", "99999999999999999999", "1 9223372036854775807 -1"),
        ("%lu", "i64", "-1", "1 -1 -1"),
        ("%c", "i8", " a", "1 32 97"),
        (" %c", "i8", " a", "1 97 -1"),
        ("%lf", "f64", "-.5e1,", "1 -0x1.4p+2 44"),
        ("%lf", "f64", "Infinity", "1 inf -1"),
        ("%lf", "f64", ".", "0 0x1.2p+3 -1"),
        ("%la", "f64", "0x1.8p-1074", "1 0x0.0000000000002p-1022 -1"),
        ("%la", "f64", "0x1p99999999999999999999", "1 inf -1"),
        ("%a", "f32", "0x1.000001p0", "1 0x1p+0 -1"),
        ("%a", "f32", "0x1.00000100000000000000000000000000000001p0", "1 0x1.000002p+0 -1"),
        ("%a", "f32", "-0x0.ffffffffp1", "1 -0x1p+1 -1"),
        ("%f", "f32", "0.1", "1 0x1.99999ap-4 -1"),
    ] {
        let (widen, conversion) = match ty {
            "i8" | "i32" => (format!("sext {ty} %x to i64"), "%ld"),
            "i64" => ("add i64 %x, 0".into(), "%ld"),
            "f32" => ("fwiden f32 %x to f64".into(), "%a"),
            _ => ("fmul f64 %x, 1.0".into(), "%a"),
        };
        let main = main_with(&format!(
            "%n = scanf \"{format}\", @x\n%x = load {ty} @x\n%wide = {widen}\n%next = getchar
            printf \"%d {conversion} %d\", %n, %wide, %next"
        ));
        assert_prints(&format!("global @x: {ty} = 9\n{main}"), input, expected);
    }
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
fn printf_agrees_with_glibc() {
    use std::ffi::{CString, c_char, c_int};

    unsafe extern "C" {
        fn snprintf(buffer: *mut u8, size: usize, format: *const c_char, ...) -> c_int;
    }

    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let flags: String = "-+ #0".chars().filter(|_| random.u8(..4) == 0).collect();
        let width = if random.bool() { random.u8(1..30).to_string() } else { String::new() };
        let precision = if random.bool() { format!(".{}", random.u8(..20)) } else { String::new() };
        let letter =
            random.choice("diuoxXfFeEgGaA".as_bytes()).map(|&byte| char::from(byte)).unwrap();
        let format = format!("%{flags}{width}{precision}l{letter}");
        let integer = random.i64(..) >> random.u8(..64);
        let floats = [f64::from_bits(random.u64(..)), integer as f64 / 8.0, random.f64() / 1e3];
        let float = random.choice(floats).filter(|float| !float.is_nan()).unwrap_or(0.0);
        let (is_integer, c_format) = ("diuoxX".contains(letter), CString::new(&*format).unwrap());
        let mut buffer = [0; 512];
        // SAFETY: the argument fits the format, and the size is the buffer's.
        let length = unsafe {
            match is_integer {
                true => snprintf(buffer.as_mut_ptr(), buffer.len(), c_format.as_ptr(), integer),
                false => snprintf(buffer.as_mut_ptr(), buffer.len(), c_format.as_ptr(), float),
            }
        };
        let argument = if is_integer { integer.to_string() } else { format!("{float:?}") };
        let expected = str::from_utf8(&buffer[..length as usize]).unwrap();
        assert_prints(&main_with(&format!("printf \"{format}\", {argument}")), "", expected);
    }
}
