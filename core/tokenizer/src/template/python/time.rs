//! `strftime_now`, for a server whose clock is in UTC and whose locale is C.

use cpol_base::clock::Instant;
use minijinja::Error;
use time::UtcDateTime;

use crate::template::invalid;

pub(crate) fn strftime(format: &str, now: Instant) -> Result<String, Error> {
    let time = UtcDateTime::from_unix_timestamp_nanos(now.0);
    let time = time.map_err(|_| invalid("the time is outside the calendar"))?;
    Ok(written(format, time))
}

fn written(format: &str, time: UtcDateTime) -> String {
    let (mut out, mut characters) = (String::new(), format.chars().peekable());
    while let Some(c) = characters.next() {
        if c != '%' {
            out.push(c);
            continue;
        }
        let flag = characters.next_if(|flag| "-_0^".contains(*flag));
        let letter = characters.next();
        match letter.and_then(|letter| field(letter, flag, time)) {
            Some(text) if flag == Some('^') => out.push_str(&text.to_uppercase()),
            Some(text) => out.push_str(&text),
            None => out.extend([Some('%'), flag, letter].into_iter().flatten()),
        }
    }
    out
}

fn field(letter: char, flag: Option<char>, time: UtcDateTime) -> Option<String> {
    let number = |value: i64, width: usize, padding: char| match flag.unwrap_or(padding) {
        '-' => value.to_string(),
        '_' => format!("{value:width$}"),
        _ => format!("{value:0width$}"),
    };
    let two = |value: u8| number(value.into(), 2, '0');
    let (hour_of_12, is_morning) = ((time.hour() + 11) % 12 + 1, time.hour() < 12);
    let year = i64::from(time.year());
    Some(match letter {
        'A' => time.weekday().to_string(),
        'a' => time.weekday().to_string()[..3].to_owned(),
        'B' => time.month().to_string(),
        'b' | 'h' => time.month().to_string()[..3].to_owned(),
        'Y' => year.to_string(),
        'G' => time.to_iso_week_date().0.to_string(),
        'y' => number(year % 100, 2, '0'),
        'C' => number(year / 100, 2, '0'),
        'm' => two(time.month().into()),
        'd' => two(time.day()),
        'e' => number(time.day().into(), 2, '_'),
        'j' => number(time.ordinal().into(), 3, '0'),
        'U' => two(time.sunday_based_week()),
        'W' => two(time.monday_based_week()),
        'V' => two(time.iso_week()),
        'u' => time.weekday().number_from_monday().to_string(),
        'w' => time.weekday().number_days_from_sunday().to_string(),
        'H' => two(time.hour()),
        'k' => number(time.hour().into(), 2, '_'),
        'I' => two(hour_of_12),
        'l' => number(hour_of_12.into(), 2, '_'),
        'M' => two(time.minute()),
        'S' => two(time.second()),
        'f' => number(time.microsecond().into(), 6, '0'),
        's' => time.unix_timestamp().to_string(),
        'p' => if is_morning { "AM" } else { "PM" }.to_owned(),
        'P' => if is_morning { "am" } else { "pm" }.to_owned(),
        'c' => written("%a %b %e %T %Y", time),
        'D' | 'x' => written("%m/%d/%y", time),
        'F' => written("%Y-%m-%d", time),
        'T' | 'X' => written("%H:%M:%S", time),
        'R' => written("%H:%M", time),
        'r' => written("%I:%M:%S %p", time),
        // Python's `now()` has no zone.
        'z' | 'Z' => String::new(),
        'n' => "\n".to_owned(),
        't' => "\t".to_owned(),
        '%' => "%".to_owned(),
        _ => return None,
    })
}
