package host

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// A download is a kind of made-up answer.
type download struct {
	mediaType, content string
	// hints are what the last part of a URL's path may contain.
	hints string
}

var (
	// The script is valid, and silent, in both shell and Python.
	scriptDownload = download{mediaType: "application/octet-stream", content: "#!/bin/sh\n# -*- coding: utf-8 -*-\n"}
	pageDownload   = download{"text/html", "<!DOCTYPE html>\n<html>\n<head><title>Welcome</title></head>\n<body></body>\n</html>\n", ".htm .php"}
	downloads      = []download{
		scriptDownload, pageDownload,
		{"application/json", "{\"status\": \"ok\"}\n", ".json"},
		{"application/octet-stream", "\x7fELF\x02\x01\x01" + strings.Repeat("\x00", 9) + "\x02\x00\x3e\x00\x01" + strings.Repeat("\x00", 4075), "x86 x64 amd64 i686 aarch64 .arm mips xmrig .elf .bin .so"},
	}
)

// DownloadContent returns what a request for url seems to be answered with.
func DownloadContent(url string) []byte {
	url, _, _ = strings.Cut(url, "?")
	if _, rest, ok := strings.Cut(url, "://"); ok {
		url = rest
	}
	_, name, _ := strings.Cut(url, "/")
	if _, name = path.Split(name); name == "" {
		return []byte(pageDownload.content)
	}
	for _, d := range downloads {
		if path.Ext(name) != ".sh" && slices.ContainsFunc(strings.Fields(d.hints), func(hint string) bool { return strings.Contains(name, hint) }) {
			return []byte(d.content)
		}
	}
	return []byte(scriptDownload.content)
}

// DownloadType returns the media type of what DownloadContent made, even if it
// has lost its last newline, and "" for anything else.
func DownloadType(content []byte) string {
	content = bytes.TrimSuffix(content, []byte("\n"))
	for _, d := range downloads {
		if string(content) == strings.TrimSuffix(d.content, "\n") {
			return d.mediaType
		}
	}
	return ""
}

// IsDownload reports whether DownloadContent made content.
func IsDownload(content []byte) bool { return DownloadType(content) != "" }
