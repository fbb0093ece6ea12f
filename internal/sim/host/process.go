package host

// Fork returns a child process: it shares the files, and has its own working
// folder, environment and clock.
func (h *Host) Fork() *Host {
	child := *h
	return &child
}

// SaveDownload makes a file that a download seems to have filled. Its content is
// made up, so [Host.Wrote] is not told.
func (h *Host) SaveDownload(name string, content []byte) error {
	quiet := h.Fork()
	quiet.Wrote = nil
	return quiet.WriteFile(name, content)
}

// Changed reports whether any file differs from the image.
func (h *Host) Changed() bool { return len(h.overlay.files) > 0 }

// Written returns the content of a file that has been changed or made since the image.
func (h *Host) Written(name string) ([]byte, bool) {
	if !h.Changed() {
		return nil, false
	}
	at, f, err := h.find(name, true, 0)
	return h.Content(f), err == nil && f.Mode.IsRegular() && h.overlay.files[at] != nil
}

// Pristine is Fork without the visitor's changes to files.
func (h *Host) Pristine() *Host {
	child := h.Fork()
	child.overlay = &Overlay{}
	return child
}
