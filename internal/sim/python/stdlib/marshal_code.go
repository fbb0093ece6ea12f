package stdlib

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"antlion/internal/sim/python"
)

// maxCodeItems bounds the names, and the constants, that are kept from marshalled code.
const maxCodeItems = 256

var (
	dottedName    = regexp.MustCompile(`^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$`)
	printableRun  = regexp.MustCompile(`[ -~]{2,}`)
	commandRunner = strings.Fields("system popen run call check_call check_output Popen getoutput getstatusoutput spawn")
	urlOpeners    = strings.Fields("urlopen urlretrieve get post")
	dataDecoders  = strings.Fields("b64decode urlsafe_b64decode b32decode b16decode b85decode a85decode unhexlify decompress loads")
)

// codeContent is what can be learnt from bytecode without running it.
type codeContent struct {
	names     []string
	constants []python.Value
}

func (c *codeContent) addName(name string) {
	if len(c.names) < maxCodeItems && len(name) < maxCodeItems && dottedName.MatchString(name) && !slices.Contains(c.names, name) {
		c.names = append(c.names, name)
	}
}

func (c *codeContent) addConstant(v python.Value) {
	switch v.(type) {
	case *python.Str, *python.Bytes, *python.Tuple:
		if len(c.constants) < maxCodeItems {
			c.constants = append(c.constants, v)
		}
	}
}

func (c *codeContent) note(in *python.Interp, constants, names python.Value) {
	for _, name := range tupleItems(names) {
		if s, ok := name.(*python.Str); ok {
			in.Budget.Step(maxCodeItems / 8)
			c.addName(s.Text)
		}
	}
	for _, v := range tupleItems(constants) {
		in.Budget.Step(1)
		c.addConstant(v)
	}
}

func tupleItems(v python.Value) []python.Value {
	if t, ok := v.(*python.Tuple); ok {
		return t.Items
	}
	return nil
}

// salvage collects the printable strings in damaged data.
func (u *unmarshaller) salvage(data []byte) {
	u.in.Budget.Step(len(data))
	for _, run := range printableRun.FindAll(data, maxCodeItems) {
		// A string's last byte may be the type tag of the next object.
		for _, text := range []string{string(run), string(run[:len(run)-1])} {
			u.addName(text)
		}
		if text := strings.TrimRight(string(run), "N)"); strings.Contains(text, " ") || strings.Contains(text, "://") {
			u.addConstant(loadedStr(u.in, text))
		}
	}
}

// reconstruct returns Python source that uses the names in the bytecode, and passes its likeliest constants to the
// calls that matter.
func (c *codeContent) reconstruct(in *python.Interp) string {
	var source strings.Builder
	line := func(format string, args ...any) {
		text := fmt.Sprintf(format, args...)
		if in.Budget.Alloc(len(text)); source.Len()+len(text) < python.MaxSource {
			source.WriteString(text + "\n")
		}
	}
	line("# Inferred from the names and constants in bytecode.\n# names: %s", strings.Join(c.names, ", "))
	members := map[string]string{}
	for _, name := range c.moduleNames() {
		m, ok := in.FindModule(name).(*python.Module)
		if !ok {
			continue
		}
		line("import %s", name)
		in.Budget.Step(len(c.names))
		for _, member := range c.names {
			if members[member] == "" && m.Dict.Name(member) != nil {
				members[member] = name + "." + member
			}
		}
	}
	for _, name := range c.names {
		if statement := c.use(in, name, members); statement != "" {
			line("%s", statement)
		}
	}
	for _, v := range c.constants {
		text := in.Repr(v)
		line("# constant: %s", strings.ToValidUTF8(text[:min(len(text), maxCodeItems)], ""))
	}
	return source.String()
}

func (c *codeContent) moduleNames() []string {
	all := codeContent{names: slices.Clone(c.names)}
	if slices.Contains(c.names, "__import__") || slices.Contains(c.names, "import_module") {
		for _, v := range c.constants {
			if s, ok := v.(*python.Str); ok {
				all.addName(s.Text)
			}
		}
	}
	return all.names
}

// use returns the statement that stands for the code's use of a name, or "".
func (c *codeContent) use(in *python.Interp, name string, members map[string]string) string {
	call := func(function string, score func(v python.Value, text string) int) string {
		if argument := c.best(in, score); argument != "" {
			return function + "(" + argument + ")"
		}
		return function
	}
	switch path := members[name]; {
	case name == "exec", name == "eval":
		argument := c.best(in, func(_ python.Value, text string) int { return len(text) })
		for _, decoder := range slices.Backward(c.names) {
			if members[decoder] != "" && slices.Contains(dataDecoders, decoder) {
				argument = members[decoder] + "(" + argument + ")"
			}
		}
		return name + "(" + argument + ")"
	case name == "open":
		return call(name, scoreIf(func(text string) bool { return strings.HasPrefix(text, "'/") || strings.HasPrefix(text, "'~") }))
	case name == "connect" && members["socket"] != "":
		return call("socket.socket().connect", scoreIf(func(text string) bool { return text[0] == '(' && isDigits(text[len(text)-2:]) }))
	case path == "":
		return ""
	case slices.Contains(commandRunner, name):
		return call(path, c.commandScore)
	case slices.Contains(urlOpeners, name):
		return call(path, scoreIf(func(text string) bool { return strings.HasPrefix(text, "'http") }))
	default:
		return path
	}
}

func scoreIf(fits func(text string) bool) func(python.Value, string) int {
	return func(_ python.Value, text string) int {
		if fits(text) {
			return 1
		}
		return 0
	}
}

// commandScore prefers a line of several words, then an argument list, then a word that is no name in the code.
func (c *codeContent) commandScore(v python.Value, text string) int {
	words := tupleItems(v)
	if len(words) > 0 {
		v = words[0]
	}
	first, ok := v.(*python.Str)
	switch {
	case !ok, first.Text == "", strings.Contains(first.Text, "<locals>"), slices.Contains(c.names, first.Text):
		return 0
	case slices.Contains(strings.Fields("os subprocess pty shell stdout stderr stdin text capture_output check"), first.Text):
		return 0
	case words == nil && strings.Contains(text, " "):
		return 3
	}
	return 1 + min(1, len(words))
}

// best returns the repr of the first constant with the highest score above zero, or "".
func (c *codeContent) best(in *python.Interp, score func(v python.Value, text string) int) (best string) {
	highest := 0
	for _, v := range c.constants {
		text := in.Repr(v)
		if s := score(v, text); s > highest {
			best, highest = text, s
		}
	}
	return best
}
