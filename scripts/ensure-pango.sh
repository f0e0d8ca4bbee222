#!/bin/sh
# Installs Pango, which WeasyPrint needs, where that takes no prompt. Otherwise prints the command that does.
has_pango() { "$1" -c "import weasyprint" >/dev/null 2>&1; }

if command -v apt-get >/dev/null; then
    # Without the last package PDFs still work, but take twice as long.
    has_pango "$1" && dpkg -s libharfbuzz-subset0 >/dev/null 2>&1 && exit 0
    install="apt-get update -qq && apt-get install -y -qq libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"
else
    has_pango "$1" && exit 0
    if command -v brew >/dev/null; then
        brew install weasyprint && exit 0
    elif command -v dnf >/dev/null; then
        install="dnf install -y pango"
    elif command -v pacman >/dev/null; then
        install="pacman -S --noconfirm pango"
    elif command -v apk >/dev/null; then
        install="apk add pango harfbuzz-subset"
    fi
fi

if [ -n "$install" ] && [ "$(id -u)" = 0 ]; then
    DEBIAN_FRONTEND=noninteractive sh -c "$install" >/dev/null
elif [ -n "$install" ] && sudo -n true 2>/dev/null; then
    sudo -n sh -c "$install" >/dev/null
fi
has_pango "$1" && exit 0
if [ -n "$install" ]; then
    echo "WeasyPrint needs Pango. Install it with: sudo sh -c '$install'" >&2
else
    echo "WeasyPrint needs Pango. Install it with your package manager; on macOS: brew install weasyprint" >&2
fi
exit 1
