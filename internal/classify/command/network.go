package command

import (
	"path"
	"slices"
	"strings"

	"antlion/internal/classify/indicator"
	"antlion/internal/classify/taxonomy"
)

var (
	curlUsage = usage{short: "AbcCdDeEFHKmoPQrtTuUwxXyYz", long: setOf(`data data-raw data-binary data-ascii data-urlencode json
		form form-string header user user-agent referer cookie cookie-jar output output-dir upload-file request url url-query
		proxy proxy-user proxy-header preproxy noproxy socks4 socks4a socks5 socks5-hostname max-time connect-timeout retry
		retry-delay retry-max-time max-redirs max-filesize limit-rate range continue-at cacert capath cert cert-type key key-type
		pass ciphers config dump-header write-out resolve connect-to interface unix-socket netrc-file trace trace-ascii stderr
		oauth2-bearer proto doh-url dns-servers time-cond mail-from mail-rcpt local-port speed-limit speed-time etag-save libcurl`)}
	wgetUsage = usage{short: "aABDeiIlnoOPQRtTUwXY", long: setOf(`output-document output-file append-output directory-prefix
		input-file post-data post-file body-data body-file method header user-agent user password http-user http-password
		referer tries timeout wait waitretry limit-rate load-cookies save-cookies ca-certificate certificate private-key
		bind-address execute accept reject domains config level quota`)}
	netcatUsage = usage{short: "ceGgIiOoPpqsTwXx", long: setOf("exec sh-exec lua-exec output source source-port wait proxy proxy-type ssl-cert ssl-key")}
	sshUsage    = usage{short: "BbcDEeFIiJLlmOoPpQRSWw", ordered: true}
	copyUsage   = usage{short: "cFiJloPSe", long: setOf("rsh exclude include port log-file password-file")}
	gitUsage    = usage{short: "bcCo", long: setOf("branch depth origin config git-dir")}
	pipUsage    = usage{short: "rctifd", long: setOf("requirement constraint target index-url extra-index-url find-links trusted-host registry prefix")}

	// probes contact their operands and little else.
	probes = map[string]usage{
		"ping": {short: "cFiIlmMpQsStTwW"}, "ping6": {short: "ciIswW"}, "fping": {short: "cfit"},
		"traceroute": {short: "fgimpqstwz"}, "tracepath": {short: "lmp"}, "mtr": {short: "ci"},
		"dig": {short: "bcfkptyq"}, "drill": {short: "p"}, "nslookup": {}, "host": {short: "cNRtW"},
		"whois": {short: "hp"}, "ftp": {short: "Po"}, "sftp": {short: "bcFiJoP"}, "lynx": {}, "w3m": {},
	}
	installers = setOf("pip pip3 pipx uv npm npx yarn gem cargo apt apt-get apk yum dnf conda")
)

// network handles the programs that make connections.
func (r *reader) network(c call) (text, bool) {
	switch c.name {
	case "curl":
		return r.curl(c), true
	case "wget":
		return r.wget(c), true
	case "nc", "ncat", "netcat", "nc.traditional", "nc.openbsd", "telnet":
		return r.netcat(c), true
	case "socat":
		return r.socat(c), true
	case "openssl":
		return r.openssl(c), true
	case "ssh":
		r.ssh(c)
	case "scp", "rsync":
		r.remoteCopy(c)
	case "git":
		r.git(c)
	case "tftp", "ftpget", "aria2c", "axel", "fetch", "lwp-download":
		r.contact(first(usage{short: "lrodncupP"}.parse(c.args).operands), false).intent = taxonomy.Download
	case "nmap", "masscan":
		r.scanner(c)
	default:
		return text{s: output}, r.probe(c) || r.install(c)
	}
	return text{s: output}, true
}

func (r *reader) curl(c call) text {
	o := curlUsage.parse(c.args)
	data := o.values("d", "data", "data-binary", "data-ascii", "data-urlencode", "json", "F", "form")
	for _, value := range data {
		if at := strings.IndexAny(value, "@<"); at >= 0 {
			name, _, _ := strings.Cut(value[at+1:], ";")
			r.readFile(name)
		}
	}
	uploads := o.values("T", "upload-file")
	r.input(uploads, text{})
	for _, proxy := range o.values("x", "proxy", "socks4", "socks5", "socks5-hostname") {
		r.address(proxy)
	}
	var out builder
	files, remoteName := o.values("o", "output"), o.has("O", "remote-name", "remote-name-all")
	sends := len(data)+len(uploads) > 0 || o.has("I", "head")
	for _, url := range append(o.operands, o.values("url")...) {
		file := first(files)
		if files = rest(files); file == "" && remoteName {
			file = path.Base(url)
		}
		r.write(&out, r.fetch(url, file, sends))
	}
	return out.text()
}

func (r *reader) wget(c call) text {
	o := wgetUsage.parse(c.args)
	r.input(o.values("post-file", "body-file"), text{})
	sends := o.has("post-file", "post-data", "body-file", "body-data", "spider")
	chosen, directory := o.value("O", "output-document"), o.value("P", "directory-prefix")
	var out builder
	for _, url := range o.operands {
		file := chosen
		if file == "" && r.spend(&r.bytes, len(directory)) {
			file = path.Join(directory, path.Base(url))
		}
		r.write(&out, r.fetch(url, file, sends))
	}
	return out.text()
}

// fetch requests url and saves the reply in file, or returns it if there is none.
func (r *reader) fetch(url, file string, sends bool) text {
	if name, ok := strings.CutPrefix(url, "file://"); ok {
		return r.readFile(name)
	}
	// A cloud's metadata service hands out the machine's own keys.
	if containsAny(url, "/iam/security-credentials", "/service-accounts/", "/identity/oauth2/token") {
		r.intents[taxonomy.CredentialTheft] = true
	}
	connection := r.contact(url, false)
	connection.sends = sends
	if file == "" || file == "-" || file == "/dev/stdout" {
		return r.reply(connection)
	}
	r.writeFile(file, r.reply(connection), false)
	return text{}
}

func (r *reader) netcat(c call) text {
	o := netcatUsage.parse(c.args)
	host := first(o.operands)
	if o.has("l", "listen") {
		host = ""
	}
	connection := r.contact(host, true)
	if o.has("e", "c", "exec", "sh-exec") {
		connection.intent = taxonomy.ReverseShell
	}
	r.send(connection, c.stdin)
	return r.reply(connection)
}

func (r *reader) socat(c call) text {
	connection, runs := &contact{}, false
	for _, arg := range c.args {
		kind, target, _ := strings.Cut(arg, ":")
		target, _, _ = strings.Cut(target, ",")
		switch kind = strings.ToLower(kind); {
		case kind == "exec" || kind == "system":
			runs = true
		case kind == "file" || kind == "open":
			r.readFile(target)
		case hasAnyPrefix(kind, "tcp", "udp", "ssl", "openssl", "sctp", "socks", "proxy"):
			connection = r.contact(target, true)
		}
	}
	if r.send(connection, c.stdin); runs {
		connection.intent = taxonomy.ReverseShell
	}
	return r.reply(connection)
}

func (r *reader) openssl(c call) text {
	at := slices.Index(c.args, "-connect")
	if at < 0 {
		return r.derived(c.stdin.s)
	}
	connection := r.contact(first(c.args[at+1:]), true)
	r.send(connection, c.stdin)
	return r.reply(connection)
}

func (r *reader) ssh(c call) {
	if o := sshUsage.parse(c.args); len(o.operands) > 0 {
		r.contact(o.operands[0], false)
		r.address(o.value("J"))
	}
}

func (r *reader) remoteCopy(c call) {
	operands := copyUsage.parse(c.args).operands
	for i, operand := range operands {
		host, _, remote := strings.Cut(operand, ":")
		switch last := i == len(operands)-1; {
		case remote && !strings.Contains(host, "/") && last:
			r.contact(operand, false)
		case remote && !strings.Contains(host, "/"):
			r.contact(operand, false).intent = taxonomy.Download
		case !last:
			r.readFile(operand)
		}
	}
}

func (r *reader) git(c call) {
	operands := gitUsage.parse(c.args).operands
	remote := first(rest(operands))
	if !strings.Contains(remote, ":") {
		remote = ""
	}
	switch first(operands) {
	case "clone", "pull", "fetch":
		r.contact(remote, false).intent = taxonomy.Download
	case "push", "ls-remote":
		r.contact(remote, false)
	}
}

// scanner reads nmap's arguments, whose options are words behind a single dash.
func (r *reader) scanner(c call) {
	for i, arg := range c.args {
		if !strings.HasPrefix(arg, "-") && (i == 0 || !hasAnyPrefix(c.args[i-1], "-o", "-i", "--script")) {
			r.contact(arg, false)
		}
	}
}

func (r *reader) probe(c call) bool {
	u, ok := probes[c.name]
	if c.name == "getent" && len(c.args) > 1 && strings.Contains(c.args[0], "hosts") {
		ok = true
	}
	if !ok {
		return false
	}
	o := u.parse(c.args)
	if c.name == "dig" {
		o.operands = append(o.operands, o.values("q")...)
	}
	for _, operand := range o.operands {
		r.contact(operand, false)
	}
	return true
}

func (r *reader) install(c call) bool {
	if !installers[c.name] {
		return false
	}
	o := pipUsage.parse(c.args)
	if !slices.ContainsFunc(o.operands, func(verb string) bool { return verb == "install" || verb == "add" || verb == "download" }) {
		return false
	}
	r.intents[taxonomy.Download] = true
	for _, source := range append(o.operands, o.values("i", "index-url", "extra-index-url", "f", "find-links", "r", "registry")...) {
		if source = strings.TrimPrefix(source, "git+"); strings.Contains(source, "://") {
			r.address(source)
		}
	}
	return true
}

// unfamiliar takes a program that is given a web address to contact it.
func (r *reader) unfamiliar(c call) {
	r.minerOptions(c)
	for _, arg := range c.args {
		if hasAnyPrefix(arg, "http://", "https://") && !r.intents[taxonomy.Mining] {
			r.contact(arg, false)
		}
	}
}

// minerOptions finds the pool of a miner, whose file may have any name.
func (r *reader) minerOptions(c call) {
	if !slices.ContainsFunc(c.args, func(arg string) bool { return hasAnyPrefix(arg, "-o", "--url", "--pool", "stratum") }) {
		return
	}
	o := usage{short: "oupatc", long: setOf("url pool user wallet")}.parse(c.args)
	wallet, _, _ := strings.Cut(o.value("u", "user", "wallet"), ".")
	if !r.intents[taxonomy.Mining] && !indicator.Kind(wallet).IsWallet() && !containsAny(c.name, miners...) {
		return
	}
	r.intents[taxonomy.Mining] = true
	for _, pool := range append(o.values("o", "url", "pool"), o.operands...) {
		if strings.Contains(pool, ":") {
			r.address(pool)
		}
	}
}
