//! The names under which secrets travel.

const PARAMETERS: &str = "key apikey api_key api-key token access_token accesstoken authkey auth authorization \
    password passwd pwd pass user username login secret client_secret signature sig tk ak appid app_id app_code \
    subscription-key connectid jsessionid phpsessid";

/// Parts of longer names, such as `csrf_token` or `X-Amz-Credential`.
const WORDS: &str = "token secret passw apikey api_key api-key authkey accesskey authorization signature credential \
    sessionid session_id jwt";

/// Whether a query parameter of this name surely carries a key, token or password.
pub fn is_secret_parameter(name: &str) -> bool {
    PARAMETERS.split(' ').any(|secret| secret.eq_ignore_ascii_case(name))
}

/// Whether a value of this name may be a secret. Hiding too much costs little, so the net is wider.
pub(crate) fn may_be_secret(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    is_secret_parameter(name) || lower.ends_with("key") || WORDS.split(' ').any(|word| lower.contains(word))
}
