//! All outgoing requests: limits, politeness, robots.txt, address checks.
