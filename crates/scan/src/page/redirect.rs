//! Where a page sends its visitor without a click.

const MAX_STATEMENT_BYTES: usize = 500;

/// The target in the content of a refresh, such as `0; url='next.html'`.
pub fn of_refresh(content: &str) -> &str {
    let target = content.trim_start_matches(|c: char| c.is_ascii_digit() || ".;, \t\n".contains(c));
    let named = target.split_once('=').filter(|(name, _)| name.trim().eq_ignore_ascii_case("url"));
    named.map_or(target, |(_, value)| value).trim().trim_matches(['"', '\''])
}

/// The first whole literal that a script gives to `location`.
pub fn of_script(code: &str) -> Option<&str> {
    memchr::memmem::find_iter(code.as_bytes(), "location").find_map(|at| {
        let (before, rest) = code.split_at_checked(at)?;
        let is_of_window =
            ["window.", "document.", "top.", "self.", "parent."].iter().any(|owner| before.ends_with(owner));
        let is_other_name = before.ends_with(|c: char| c.is_alphanumeric() || "._$".contains(c))
            || ["var ", "let ", "const "].iter().any(|keyword| before.ends_with(keyword));
        let rest = rest.strip_prefix("location").filter(|_| is_of_window || !is_other_name)?;
        let assigned = || rest.strip_prefix(".href").unwrap_or(rest).trim_start().strip_prefix('=');
        let value = rest.strip_prefix(".replace(").or_else(|| rest.strip_prefix(".assign(")).or_else(assigned)?;
        let value = value.get(..value.floor_char_boundary(MAX_STATEMENT_BYTES))?.trim_start();
        let quote = value.chars().next().filter(|c| "\"'".contains(*c))?;
        let (target, after) = value.get(1..)?.split_once(quote)?;
        let is_whole = !after.trim_start().starts_with('+') || after.contains("location.");
        (is_whole && !target.starts_with('#') && !target.ends_with([':', '='])).then_some(target)
    })
}
