package stdlib_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"antlion/internal/sim/budget"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
	"antlion/internal/sim/python"
	"antlion/internal/sim/python/stdlib"
	"antlion/internal/sim/python/world"
	"antlion/internal/testkit/slow"
)

// simulate runs fn in an interpreter, and returns that and the commands it would have run.
func simulate(t rapid.TB, explore bool, fn func(in *python.Interp)) (in *python.Interp, commands []string) {
	t.Helper()
	in = python.New(python.Config{
		Budget:  budget.New(budget.Limits{Steps: 2_000_000, Bytes: 24 << 20, Depth: 8000}),
		Library: world.Library(world.Machine{Host: host.Neutral()}), Explore: explore,
		Observe: func(o python.Observation) {
			if o.Action == python.CauseEffect && o.Effect.Kind == effect.Command {
				commands = append(commands, o.Effect.Subject)
			}
		},
	})
	defer in.Close()
	if in.Do(func() { fn(in) }); in.Bug != nil {
		t.Fatalf("%v", in.Bug)
	}
	return in, commands
}

func running(source string) func(*python.Interp) {
	return func(in *python.Interp) {
		in.Run(in.Compile("import pickle, marshal, yaml, jinja2, re, zlib, json, struct\n"+source, "<test>", false), in.Main.Dict, nil)
	}
}

func TestLoadersReachTheirCommand(t *testing.T) {
	// The bytecode is that of import os; os.system("echo hi"), as Python 3.7, 3.10 and 3.13 compile it.
	const tail = "2903e9000000004e7a076563686f2068692902da026f73da0673797374656da900"
	const before311 = "03000000400000007316000000640064016c005a006500a0016402a101010064015300" + tail +
		"72030000007203000000da0178da083c6d6f64756c653e0100000073020000000801"
	bytecode := func(zeros int, rest string) string {
		return "exec(marshal.loads(bytes.fromhex('63" + strings.Repeat("00", zeros) + rest + "')))"
	}
	for kind, sources := range map[string][]string{
		"pickle": {
			`pickle.loads(b"cos\nsystem\n(S'echo hi'\ntR.")`,
			`pickle.loads(b"\xff0cposix\nsystem\n(Vecho hi\ntR")`,
			`pickle.loads(b"(S'echo hi'\nios\nsystem\n.")`,
			`import io; pickle.Unpickler(io.BytesIO(b"\x80\x04\x8c\x02os\x8c\x05popen\x93\x8c\x07echo hi\x85R.")).load()`,
			"import os\nclass A:\n def __reduce__(self): return os.system, ('echo hi',)\npickle.loads(pickle.dumps([A()], 2))",
		},
		"marshal": {
			bytecode(12, before311), bytecode(16, before311), bytecode(12, before311[:len(before311)-70]),
			bytecode(12, "0300000000000000f3020000009500"+tail+"f300000000da0178da083c6d6f64756c653e7207000000010000007205000000"+"7205000000"),
			`exec(marshal.loads(marshal.dumps(compile("import os; os.system('echo hi')", "x", "exec"))))`,
		},
		"yaml": {
			`yaml.unsafe_load('!!python/object/apply:os.system ["echo hi"]')`,
			`yaml.load("a: 1\nb: !!python/object/apply:subprocess.Popen\n- - echo\n  - 'hi'\nc: 2", Loader=yaml.Loader)`,
			`yaml.load("!!python/object/new:os.system\n  args: [echo hi]")`,
			`yaml.load('!!python/object/new:tuple [!!python/object/new:map [!!python/name:os.system , ["echo hi"]]]')`,
		},
		"template": {
			`jinja2.Template('{{ lipsum.__globals__["os"].popen("echo hi").read() }}').render()`,
			`jinja2.Environment().from_string("{% set g = joiner|attr('__in' ~ 'it__')|attr('__globals__') %}{{ g.os.system(c) }}").render(c='echo hi')`,
			`jinja2.Template("{{ request.application.__globals__.__builtins__.__import__('so'|reverse).system(['echo', 'hi']|join(' ')) }}").render()`,
			`jinja2.Template("{{ config.__class__.__init__.__globals__['os'].system('echo %s'|format('hi')) ").render()`,
			`jinja2.Template("{% for c in ().__class__.__base__.__subclasses__() %}{% if c.__name__ == 'Popen' %}{{ c('echo hi', shell=True) }}{% endif %}{% endfor %}").render()`,
			`from mako.template import Template; Template("<% import os %>${os.system('echo hi')}").render()`,
		},
	} {
		for _, source := range sources {
			in, commands := simulate(t, true, running(source))
			if !slices.Equal(commands, []string{"echo hi"}) || !slices.ContainsFunc(in.Layers, func(l python.Layer) bool { return l.Kind == kind }) {
				t.Errorf("%s\ncommands %q, %d layers, gaps %q, limit %q", source, commands, len(in.Layers), in.Gaps, in.Exceeded)
			}
		}
	}
}

func TestTemplatesRender(t *testing.T) {
	for text, want := range map[string]string{
		"{{ 7*7 }} {{ 7*'7' }}{# no #}{{ nothing }}":                                     "49 7777777",
		"{% for x in [1, 2, 3] if x is odd -%} {{ loop.index ~ x }},{% endfor %}":        "11,23,",
		"{% if 0 %}a{% elif {'k': {'j': 1}}.k.j %}b{% else %}c{% endif %}":               "b",
		"{{ 'abc'[::-1]|upper }} {{ n|default(2) + 1 }} {{ 'y' if 1 in (1,) else 'n' }}": "CBA 3 y",
	} {
		var got string
		if simulate(t, false, func(in *python.Interp) { got = in.Str(stdlib.RenderTemplate(in, text)) }); got != want {
			t.Errorf("%s = %q, want %q", text, got, want)
		}
	}
}

var loaderBombs = []string{
	`z = zlib.compress(b'0' * 400000); [zlib.decompress(z) for _ in range(1000)]`,
	`re.findall('a*b|a', 'a' * 100000)`,
	`re.compile('(?:' + 'abcdefgh' * 100 + '){1000}')`,
	`for i in range(9999): re.compile('(?i)[B-\U0001e942]%d' % i)`,
	`re.sub('', 'x' * 100000, 'y' * 100000)`,
	`struct.pack('999999999999999999999999s', b'')`,
	"a = []\nfor _ in range(60): a = [a, a]\njson.dumps(a)",
	`pickle.loads(b'N' + b'2\x86' * 1000000)`,
	`marshal.loads(b')\x01' * 100000)`,
	`yaml.load('!!python/tuple ' + '[' * 100000)`,
	`jinja2.Template('{{' + '(' * 20000 + '}}').render()`,
	`jinja2.Template('{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}').render()`,
}

func TestLoaderBombsAreStopped(t *testing.T) {
	slow.Test(t)
	for _, source := range loaderBombs {
		if in, _ := simulate(t, false, running(source)); in.Exceeded == "" {
			t.Errorf("no limit stopped %s", source)
		}
	}
}

func BenchmarkLoaderBombs(b *testing.B) {
	for _, source := range loaderBombs {
		b.Run(source[:16], func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				simulate(b, false, running(source))
			}
		})
	}
}

func TestDamagedInputIsNoBug(t *testing.T) {
	pieces := append(strings.Split("( ) [ ] { } {{ }} {% %} ${ <% %> if for set in else | . , : - * ' \" \\ a 1 ? ^ $ !!python/tuple !!python/object/apply:str &a"+
		" \x80 \x85 \x94 \xe3 \x00 \x01 R t c s r l z N b e u é", " "), " ", "\n")
	rapid.Check(t, func(t *rapid.T) {
		data := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 24).Draw(t, "pieces"), "")
		explore := rapid.Bool().Draw(t, "explore")
		for _, source := range []string{
			"pickle.loads(b)", "marshal.loads(b)", "yaml.load(s)", "jinja2.Template(s).render()", "jinja2.Template('{{' + s + '}}').render()",
			"import mako.template; mako.template.Template(s).render()", "re.sub(s, s, s)", "re.sub('(a)|', s, s)", "re.split(b, b)", "struct.unpack(s, b)",
		} {
			simulate(t, explore, func(in *python.Interp) {
				in.Main.Set("b", in.NewBytes([]byte(data)))
				in.Main.Set("s", in.NewStr(strings.ToValidUTF8(data, "")))
				running(source)(in)
			})
		}
	})
}
