package host

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A download is a kind of made-up response body. Each body is generated from an id that it carries near its start. It
// is recognised by generating it again, so a visitor's own content cannot pass for one.
type download struct {
	mediaType, opening string
	// hints are what the last part of a URL's path may contain.
	hints string
	rest  func(id uint32) []byte
}

const (
	// idReach is the offset by which a body's id must have ended.
	idReach = 160
	// A program is between one and four times this long.
	minProgramSize = 8 << 10
)

var (
	scriptDownload = download{"application/octet-stream", "#!/bin/sh\n", "", madeUpScript}
	pageDownload   = download{"text/html", "<!DOCTYPE html>\n", ".htm .php", madeUpPage}
	jsonDownload   = download{"application/json", "{", ".json", madeUpJSON}
	downloads      = []download{
		scriptDownload, pageDownload, jsonDownload,
		{"application/octet-stream", "\x7fELF\x02\x01\x01", "x86 x64 amd64 i686 aarch64 .arm mips xmrig .elf .bin .so", madeUpProgram},
	}
	downloadID = regexp.MustCompile(`\b[0-9a-f]{8}\b`)
)

// DownloadContent returns what a request seems to be answered with: always the
// same for one URL on one machine. A request that sends something gets a receipt.
func (h *Host) DownloadContent(method, url string) []byte {
	url, _, _ = strings.Cut(url, "?")
	if _, rest, ok := strings.Cut(url, "://"); ok {
		url = rest
	}
	kind := jsonDownload
	if strings.EqualFold(method, "GET") || strings.EqualFold(method, "HEAD") {
		kind = downloadAt(url)
	}
	return kind.content(crc32.ChecksumIEEE([]byte(h.Name + " " + url)))
}

func downloadAt(url string) download {
	_, name, _ := strings.Cut(url, "/")
	if _, name = path.Split(name); name == "" {
		return pageDownload
	}
	for _, d := range downloads {
		if path.Ext(name) != ".sh" && slices.ContainsFunc(strings.Fields(d.hints), func(hint string) bool { return strings.Contains(name, hint) }) {
			return d
		}
	}
	return scriptDownload
}

func (d download) content(id uint32) []byte { return append([]byte(d.opening), d.rest(id)...) }

// DownloadType returns the media type of what DownloadContent made, even if it
// has lost its last newline, and "" for anything else.
func DownloadType(content []byte) string {
	for _, d := range downloads {
		// Making a program again must not cost much more than reading what claims to be one.
		if !bytes.HasPrefix(content, []byte(d.opening)) || content[0] == '\x7f' && len(content) < minProgramSize {
			continue
		}
		id, err := strconv.ParseUint(string(downloadID.Find(content[:min(len(content), idReach)])), 16, 32)
		if err == nil && bytes.Equal(bytes.TrimSuffix(content, []byte("\n")), bytes.TrimSuffix(d.content(uint32(id)), []byte("\n"))) {
			return d.mediaType
		}
	}
	return ""
}

// IsDownload reports whether DownloadContent made content.
func IsDownload(content []byte) bool { return DownloadType(content) != "" }

// dice are a pseudo-random generator seeded with a body's id.
type dice uint64

// roll returns a number below n.
func (d *dice) roll(n int) int {
	*d = *d*6364136223846793005 + 1442695040888963407 // Knuth's generator
	return int(*d>>33) % n
}

// pick returns one of the choices, which bars separate.
func (d *dice) pick(choices string) string {
	all := strings.Split(choices, "|")
	return all[d.roll(len(all))]
}

// madeUpScript is valid, and silent, in both shell and Python.
func madeUpScript(id uint32) []byte {
	d := dice(id)
	text := fmt.Appendf(nil, "# %s %s %08x\n\n", d.pick("setup|installer|bootstrap|update|agent"), d.pick("build|rev|commit|release"), id)
	for section := range strings.FieldsSeq("APP CACHE LOG NET UPDATE WORKER") {
		if d.roll(3) == 0 {
			continue
		}
		text = fmt.Appendf(text, "# %s %s\n", strings.ToLower(section), d.pick("settings|defaults|options, edit as needed"))
		text = fmt.Appendf(text, "%s_DIR=\"%s/%s\"\n", section, d.pick("/tmp|/var/tmp|/opt|/usr/local/share"), d.pick("data|run|.cache|lib"))
		for _, setting := range []string{"TIMEOUT", "RETRIES", "LIMIT", "INTERVAL"}[d.roll(4):] {
			text = fmt.Appendf(text, "%s_%s=%d\n", section, setting, 5+5*d.roll(24))
		}
	}
	return text
}

func madeUpPage(id uint32) []byte {
	d := dice(id)
	title := d.pick("Welcome|Home|Index|Coming soon|Dashboard|Sign in")
	text := fmt.Appendf(nil, "<html>\n<head>\n<link rel=\"stylesheet\" href=\"/%s/main.%08x.css\">\n<title>%s</title>\n</head>\n<body>\n<h1>%[3]s</h1>\n",
		d.pick("static|assets|css"), id, title)
	for link := range strings.FieldsSeq("About Blog Contact Docs Downloads Help Privacy Status") {
		if d.roll(2) == 0 {
			text = fmt.Appendf(text, "<a href=\"/%s\">%s</a>\n", strings.ToLower(link), link)
		}
	}
	return append(text, "</body>\n</html>\n"...)
}

func madeUpJSON(id uint32) []byte {
	d := dice(id)
	return fmt.Appendf(nil, "%s,\"%s\":\"%08x\"}\n", d.pick(`"status":"ok"|"ok":true|"success":true|"result":"ok"`), d.pick("id|request_id|ref"), id)
}

// madeUpProgram is a header and noise, all below 0x80 so that it survives being read as text.
func madeUpProgram(id uint32) []byte {
	d := dice(id)
	size := minProgramSize + 8*d.roll(3*minProgramSize/8)
	data := fmt.Appendf(make([]byte, 0, size), "%s\x02\x00\x3e\x00\x01%s%08x\x00", make([]byte, 9), make([]byte, 43), id)
	for len(data) < size {
		data = append(data, byte(d.roll(0x80)))
	}
	return append(data, 0)
}
