package shell

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
	"antlion/internal/sim/substring"
)

// requestSteps is the price of a request, which makes up an answer.
const requestSteps = 400

// A webAddress is a URL, split as far as the messages need.
type webAddress struct{ url, server, port, file string }

func parseWebAddress(url string) webAddress {
	scheme, rest, explicit := strings.Cut(url, "://")
	if !explicit {
		scheme, rest, url = "http", url, "http://"+url
	}
	rest, _, _ = strings.Cut(rest, "?")
	authority, file, _ := strings.Cut(rest, "/")
	server, port, _ := strings.Cut(authority[strings.LastIndexByte(authority, '@')+1:], ":")
	_, file = path.Split(file)
	return webAddress{url, server, cmp.Or(port, map[string]string{"https": "443", "ftp": "21", "ssh": "22"}[scheme], "80"), file}
}

// fetch reports a request and returns its made-up answer.
func (p *process) fetch(method, url string) []byte {
	p.Budget.Step(requestSteps + len(url))
	request := effect.Effect{Kind: effect.Request, Subject: p.reportedURL(url), Detail: method}
	if p.Cause(request); p.sh.exploring() {
		return p.sh.explorer.reply(request)
	}
	body := p.Host.DownloadContent(method, url)
	p.Budget.Step(len(body) / 8)
	p.Budget.Alloc(len(body))
	return body
}

// reportedURL gives a host and path their scheme. It marks a URL that may hold made-up text or lack a part,
// so that it does not pass for a whole one.
func (p *process) reportedURL(url string) string {
	if host, path, _ := strings.Cut(url, "/"); path != "" && strings.Contains(host, ".") {
		url = parseWebAddress(url).url
	}
	p.Budget.Scan(len(url) * len(p.sh.hollowWords))
	if p.sh.madeUp || slices.ContainsFunc(p.sh.hollowWords, func(w string) bool { return substring.Contains(url, w) }) {
		return url + mark("")
	}
	return url
}

// deliver puts an answer in a file, or on standard output for "-".
func (p *process) deliver(method, url, name string, body []byte) error {
	out := p.device(name)
	if name == "-" {
		out = p.stdout
	}
	if out != nil && out.path == "" {
		p.sh.fetched = p.reportedURL(url)
	} else if method == "GET" { // the answer to what is sent is only a receipt
		p.cause(effect.Download, p.reportedURL(url))
	}
	if out == nil {
		return p.writeFile(name, body)
	}
	out.add(body)
	return nil
}

func (p *process) responseHeader(body []byte) string {
	return fmt.Sprintf("HTTP/1.1 200 OK\r\nServer: nginx\r\nDate: %s GMT\r\nContent-Type: %s\r\nContent-Length: %d\r\nConnection: keep-alive\r\n\r\n",
		p.Host.Now.Read().UTC().Format("Mon, 02 Jan 2006 15:04:05"), host.DownloadType(body), len(body))
}

const curlOptions = `o|output= O|remote-name s|silent S|show-error f|fail L|location k|insecure I|head
	i|include v|verbose V|version X|request= H|header= d|data|data-binary|data-ascii|data-urlencode|json=
	data-raw= F|form= T|upload-file= A|user-agent= u|user= e|referer= b|cookie= c|cookie-jar= m|max-time=
	x|proxy|socks5|socks5-hostname= w|write-out= D|dump-header= C= r= K= url= connect-timeout= retry=
	retry-delay= max-redirs= noproxy= resolve= proto= cacert= unix-socket= G|get g N q 4 6 #|progress-bar
	compressed create-dirs tlsv1.2 E|cert= U|proxy-user= Y= y= z= key= capath= ciphers= output-dir= form-string=
	url-query= limit-rate= max-filesize= retry-max-time= connect-to= interface= oauth2-bearer= doh-url=
	dns-servers= stderr= trace= range= config=`

var runCurl = withOptions(curlOptions, func(p *process, o options) {
	urls := append(o.values("url"), o.operands...)
	switch {
	case o.has("V"):
		p.print("curl 8.14.1 (x86_64-pc-linux-gnu) libcurl/8.14.1 OpenSSL/3.5.1 zlib/1.3.1\nRelease-Date: 2025-06-04\n")
		return
	case len(urls) == 0:
		p.failWith(2, "try 'curl --help' or 'curl --manual' for more information")
		return
	case !p.curlUploads(o):
		return
	}
	if o.has("x") {
		p.cause(effect.Connect, o.value("x"))
	}
	outputs := o.values("o")
	for i, url := range urls {
		name := "-"
		if i < len(outputs) {
			name = outputs[i]
		} else if o.has("O") {
			name = cmp.Or(parseWebAddress(url).file, "curl_response")
		}
		p.curlTransfer(o, url, name)
	}
})

// curlUploads reads the files that a request would carry.
func (p *process) curlUploads(o options) bool {
	for _, g := range o.given {
		name, isFile := strings.CutPrefix(g.value, "@")
		if g.name == "F" {
			_, name, isFile = strings.Cut(g.value, "=@")
			name, _, _ = strings.Cut(name, ";")
		}
		if g.name == "T" || isFile && (g.name == "d" || g.name == "F") {
			if _, err := p.readFile(name); err != nil {
				p.failWith(26, "(26) Failed to open/read local data from file/application")
				return false
			}
		}
	}
	return true
}

func curlMethod(o options) string {
	switch {
	case o.has("X"):
		return o.value("X")
	case o.has("I"):
		return "HEAD"
	case o.has("T"):
		return "PUT"
	case o.has("d", "data-raw", "F") && !o.has("G"):
		return "POST"
	}
	return "GET"
}

func (p *process) curlTransfer(o options, url, name string) {
	if file, local := strings.CutPrefix(url, "file://"); local {
		if name == "-" {
			name = "/dev/stdout"
		}
		if data, err := p.readFile(file); err != nil || p.writeFile(name, data) != nil {
			p.failWith(37, "(37) Couldn't open file %s", file)
		}
		return
	}
	body := p.fetch(curlMethod(o), url)
	if !o.has("s", "#") && !p.stderr.discard {
		fmt.Fprintf(p.stderr, "  %% Total    %% Received %% Xferd  Average Speed   Time    Time     Time  Current\n"+
			"                                 Dload  Upload   Total   Spent    Left  Speed\n"+
			"100 %5d  100 %5[1]d    0     0  %5d      0 --:--:-- --:--:-- --:--:-- %5[2]d\n", len(body), len(body)*7)
	}
	if o.has("I", "i") && name == "-" {
		p.print(p.responseHeader(body))
	}
	if !o.has("I") && p.deliver(curlMethod(o), url, name, body) != nil {
		p.failWith(23, "(23) Failure writing output to destination")
	}
	if !o.has("w") {
		return
	}
	summary, _ := p.decodeEscapes(o.value("w"), false)
	p.print(strings.NewReplacer("%{http_code}", "200", "%{response_code}", "200", "%{size_download}", strconv.Itoa(len(body)), "%{time_total}", "0.142318").Replace(summary))
}

const wgetOptions = `O|output-document= P|directory-prefix= o|output-file= q|quiet c|continue b|background
	S|server-response V|version T|timeout= t|tries= U|user-agent= header= post-data|body-data=
	post-file|body-file= method= user= password= e= Y= n= N 4 6 spider no-check-certificate no-verbose
	a|append-output= i|input-file= w|wait= l|level= A|accept= R|reject= referer= limit-rate= waitretry=
	load-cookies= save-cookies= ca-certificate= bind-address= http-user= http-password= connect-timeout=
	read-timeout= g r`

var runWget = withOptions(wgetOptions, func(p *process, o options) {
	switch {
	case o.has("V") && !p.Host.BusyBox:
		p.println("GNU Wget 1.25.0 built on linux-gnu.")
		return
	case len(o.operands) == 0:
		p.fail("missing URL")
	}
	method := "GET"
	if o.has("post-data", "post-file") {
		method = "POST"
	}
	if method = cmp.Or(o.value("method"), method); o.has("post-file") {
		p.eachInput(o.values("post-file"), func(string, []byte) {})
	}
	// The wget of some routers takes the host and the path apart, as in -g HOST -l FILE -r PATH.
	if o.has("g") && len(o.operands) == 2 && strings.HasPrefix(o.operands[1], "/") {
		o.operands = []string{o.operands[0] + o.operands[1]}
	}
	for _, url := range o.operands {
		at := parseWebAddress(url)
		name := cmp.Or(o.value("O"), path.Join(o.value("P"), cmp.Or(at.file, "index.html")))
		body := p.fetch(method, url)
		if o.has("spider") {
			continue
		}
		if err := p.deliver(method, url, name, body); err != nil {
			p.fail("can't open '%s': %v", name, err)
		} else if !o.has("q", "o", "b") && !p.stderr.discard {
			p.wgetProgress(at, name, body)
		}
	}
})

func (p *process) wgetProgress(at webAddress, name string, body []byte) {
	address := p.Host.AddressOf(at.server)
	if p.Host.BusyBox {
		start, end := "saving to '"+name+"'", "'"+name+"' saved"
		if name == "-" {
			start, end = "writing to stdout", "written to stdout"
		}
		fmt.Fprintf(p.stderr, "Connecting to %s (%s:%s)\n%s\n%-20s 100%% |%s| %5d  0:00:00 ETA\n%s\n",
			at.server, address, at.port, start, path.Base(name), strings.Repeat("*", 32), len(body), end)
		return
	}
	now, peer := p.Host.Now.Read().Format("2006-01-02 15:04:05"), at.server
	fmt.Fprintf(p.stderr, "--%s--  %s\n", now, at.url)
	if address != at.server {
		fmt.Fprintf(p.stderr, "Resolving %s (%[1]s)... %s\n", at.server, address)
		peer = fmt.Sprintf("%s (%[1]s)|%s|", at.server, address)
	}
	fmt.Fprintf(p.stderr, "Connecting to %s:%s... connected.\nHTTP request sent, awaiting response... 200 OK\nLength: %d [%s]\nSaving to: '%s'\n\n",
		peer, at.port, len(body), host.DownloadType(body), name)
	fmt.Fprintf(p.stderr, "     0K %53s 4.21M=0s\n\n%s (4.21 MB/s) - '%s' saved [%d/%[4]d]\n\n", "100%", now, name, len(body))
}
