//! Who may use a route.

use crate::{Role, Settings, Visitor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Everyone,
    /// Everyone, or viewers where the settings require a login.
    Catalogue,
    Role(Role),
    /// Only a filter with its key, whatever role a visitor has.
    FilterKey,
}

impl Access {
    pub(crate) fn admits(self, visitor: &Visitor, settings: &Settings) -> bool {
        match self {
            Self::Everyone => true,
            Self::Catalogue => !settings.require_login || visitor.role.is_some(),
            Self::Role(needed) => visitor.role >= Some(needed),
            Self::FilterKey => false,
        }
    }
}
