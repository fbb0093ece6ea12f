package shell

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
)

const (
	maxDescriptor = 255
	// What is still written once the budget has run out: so many files, and so much of each.
	maxSalvaged, maxSalvagedSize = 8, 64 << 10
)

// A descriptor is an open file. Either side may be nil.
type descriptor struct {
	in  *input
	out *output
}

func (s *shell) descriptor(fd int) descriptor {
	switch fd {
	case 0:
		return descriptor{in: s.io.stdin}
	case 1:
		return descriptor{out: s.io.stdout}
	case 2:
		return descriptor{out: s.io.stderr}
	}
	return s.extra[fd]
}

func (s *shell) setDescriptor(fd int, d descriptor) {
	// A connection goes both ways, whichever side was copied.
	if d.in == nil {
		d.in = &input{}
		if d.out != nil {
			d.in.peer = d.out.peer
		}
	}
	if d.out == nil {
		d.out = &output{budget: s.Budget, discard: true, peer: d.in.peer}
	}
	switch fd {
	case 0:
		s.io.stdin = d.in
	case 1:
		s.io.stdout = d.out
	case 2:
		s.io.stderr = d.out
	default:
		s.Budget.AllocEach(len(s.extra)+1, variableSize)
		extra := map[int]descriptor{}
		maps.Copy(extra, s.extra)
		extra[fd], s.extra = d, extra
	}
}

// redirected runs body with the redirections in force, unless one fails.
func (s *shell) redirected(redirections []*syntax.Redirect, body func()) {
	io, extra := s.io, s.extra
	var files []*output
	finished := false
	defer func() {
		if !finished {
			s.salvage(files)
			s.salvage(s.held)
		}
	}()
	if !slices.ContainsFunc(redirections, func(r *syntax.Redirect) bool { return !s.redirect(r, &files) }) {
		body()
	}
	s.flush(files)
	finished = true
	if s.keepRedirections {
		s.held, s.keepRedirections = append(s.held, files...), false
	} else if len(redirections) > 0 {
		s.io, s.extra = io, extra
	}
	for _, file := range files {
		if !file.flushed {
			s.Cause(effect.Effect{Kind: effect.WriteFile, Subject: file.path})
		}
	}
}

// flush adds to each file what has been written to it.
func (s *shell) flush(files []*output) {
	for _, file := range files {
		if s.Budget.Step(1); len(file.data) == 0 {
			continue
		}
		err := s.process("").appendFile(file.path, file.data)
		if file.data, file.flushed = nil, true; err != nil {
			s.status = 1
			if s.io.stderr.path == "" {
				s.complain(1, "write error: "+err.Error())
			}
		}
	}
}

// salvage is flush for when the budget has run out, so that the output is still evidence.
func (s *shell) salvage(files []*output) {
	written := 0
	for _, file := range files {
		data := file.data
		if file.data = nil; len(data) == 0 || s.salvaged == maxSalvaged {
			continue
		}
		s.salvaged++
		if host.IsDownload(data) {
			continue
		}
		s.Cause(effect.Effect{Kind: effect.WriteFile, Subject: file.path, Detail: string(data[:min(len(data), maxDetail)])})
		if s.Host.AppendFile(file.path, data[:min(len(data), maxSalvagedSize)]) == nil {
			whole, _ := s.Host.Stat(file.path)
			written += len(whole.Data)
		}
	}
	if !s.Budget.Spent() {
		s.Budget.Scanned(written)
	}
}

func (s *shell) redirect(r *syntax.Redirect, files *[]*output) bool {
	fd := 1
	if r.Op.String()[0] == '<' {
		fd = 0
	}
	if r.N != nil {
		n, err := strconv.Atoi(r.N.Value)
		if fd = n; err != nil || n > maxDescriptor {
			s.complain(1, r.N.Value+": Bad file descriptor")
			return false
		}
	}
	if r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc {
		s.setDescriptor(fd, descriptor{in: &input{data: []byte(s.hereDocument(r))}})
		return !s.stopped()
	}
	target := s.word(expand.Literal, r.Word)
	both := r.Op == syntax.RdrAll || r.Op == syntax.AppAll
	switch _, err := strconv.Atoi(target); {
	case s.stopped():
		return false
	case r.Op == syntax.WordHdoc && s.dialect == dash:
		s.abort(2, "Syntax error: redirection unexpected")
		return false
	case r.Op == syntax.WordHdoc:
		s.setDescriptor(fd, descriptor{in: &input{data: []byte(target + "\n")}})
		return true
	case r.Op != syntax.DplIn && r.Op != syntax.DplOut:
	case err == nil || target == "-":
		return s.duplicate(fd, target)
	case s.dialect == dash:
		s.socket(target)
		s.abort(2, "Syntax error: Bad fd number")
		return false
	default:
		both = fd == 1
	}
	d, ok := s.open(r.Op, target, files)
	if ok {
		if s.setDescriptor(fd, d); both {
			s.setDescriptor(2, d)
		}
	}
	return ok
}

func (s *shell) duplicate(fd int, target string) bool {
	var d descriptor
	if from, err := strconv.Atoi(target); err == nil {
		if d = s.descriptor(from); d == (descriptor{}) {
			s.complain(byDialect(s, 2, 1, 1), target+": Bad file descriptor")
			return false
		}
	}
	s.setDescriptor(fd, d)
	return true
}

// socket reports a path such as /dev/tcp/host/port, even in a shell that cannot open one.
func (s *shell) socket(name string) (address string) {
	if !strings.HasPrefix(name, "/dev/tcp/") && !strings.HasPrefix(name, "/dev/udp/") {
		return ""
	}
	address = strings.Replace(name[len("/dev/tcp/"):], "/", ":", 1)
	s.Cause(effect.Effect{Kind: effect.Connect, Subject: address})
	return address
}

func (s *shell) open(op syntax.RedirOperator, name string, files *[]*output) (descriptor, bool) {
	if peer := s.socket(name); peer != "" && s.dialect == bash {
		return descriptor{in: &input{peer: peer}}, true
	}
	p := s.process("")
	if op == syntax.RdrIn || op == syntax.DplIn {
		data, err := p.readFile(name)
		return descriptor{in: &input{data: data}}, s.opened(false, name, err)
	}
	if out := s.io.device(name); out != nil {
		return descriptor{out: out}, true
	}
	file := &output{budget: s.Budget, path: s.Host.Abs(p.lookup(name))}
	err := s.Host.Access(name, host.Write)
	if info, _ := s.Host.Stat(name); err != nil || info.Mode.IsDir() || op != syntax.AppOut && op != syntax.AppAll && op != syntax.RdrInOut {
		err = s.Host.SaveDownload(name, nil) // an empty file is no evidence
	}
	*files = append(*files, file)
	return descriptor{out: file}, s.opened(true, name, err)
}

// opened complains of err, if there is one.
func (s *shell) opened(writing bool, name string, err error) bool {
	if err == nil {
		return true
	}
	verb, missing := "open", byDialect(s, "No such file", "no such file", err.Error())
	if writing {
		verb, missing = "create", byDialect(s, "Directory nonexistent", "nonexistent directory", err.Error())
	}
	reason := err.Error()
	if errors.Is(err, host.ErrNotExist) {
		reason = missing
	}
	s.complain(byDialect(s, 2, 1, 1), byDialect(s, "cannot "+verb+" ", "can't "+verb+" ", "")+name+": "+reason)
	return false
}

func (s *shell) hereDocument(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	var text string
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		text = r.Hdoc.Lit()
		s.Budget.Alloc(len(text))
	} else {
		text = s.word(expand.Document, r.Hdoc)
	}
	if r.Op != syntax.DashHdoc {
		return text
	}
	var stripped strings.Builder
	for line := range strings.Lines(text) {
		s.Budget.Step(1)
		stripped.WriteString(strings.TrimLeft(line, "\t"))
	}
	return stripped.String()
}
