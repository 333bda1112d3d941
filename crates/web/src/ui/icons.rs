//! Line icons on a grid of 16.

use maud::{Markup, html};

#[derive(Clone, Copy)]
pub enum Icon {
    Base,
    Box,
    Close,
    Copy,
    Download,
    Earlier,
    Later,
    Layers,
    Outside,
    Plus,
    Search,
    Swipe,
    Target,
    Up,
}

pub fn icon(icon: Icon) -> Markup {
    let path = match icon {
        Icon::Base => "M2 4l4-1.5L10 4l4-1.5V12l-4 1.5L6 12l-4 1.5zM6 2.5V12M10 4v9.5",
        Icon::Box => "M2 5V3h2M7 3h2M12 3h2v2M14 7.5v1M14 11v2h-2M9 13H7M4 13H2v-2M2 8.5v-1",
        Icon::Close => "M4 4l8 8M12 4l-8 8",
        Icon::Copy => "M6 6h7.5v7.5H6zM3.5 10h-1V2.5H10v1",
        Icon::Download => "M8 2v8M5 7l3 3 3-3M2.5 11v2.5h11V11",
        Icon::Earlier => "M10 3.5L5.5 8l4.5 4.5",
        Icon::Later => "M6 3.5L10.5 8 6 12.5",
        Icon::Layers => "M8 2l6 3.5L8 9 2 5.5zM2 10l6 3.5 6-3.5",
        Icon::Outside => "M9.5 2.5h4v4M13.5 2.5l-6 6M11.5 10v3.5h-9v-9H6",
        Icon::Plus => "M8 3v10M3 8h10",
        Icon::Search => "M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0M10.5 10.5L14 14",
        Icon::Swipe => "M8 2v12M4.5 5.5L2 8l2.5 2.5M11.5 5.5L14 8l-2.5 2.5",
        Icon::Target => "M12 8a4 4 0 1 1-8 0 4 4 0 0 1 8 0M8 1.5V5M8 11v3.5M1.5 8H5M11 8h3.5",
        Icon::Up => "M8 13V3M4 7l4-4 4 4",
    };
    html! { svg.icon viewBox="0 0 16 16" aria-hidden="true" { path d=(path) {} } }
}
