// The embeds follow data-theme, as they follow Docsy's data-bs-theme.
document.documentElement.dataset.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
