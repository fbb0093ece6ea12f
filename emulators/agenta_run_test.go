package emulators_test

import (
	"strings"
	"testing"

	"antlion/emulators/agenta"
	"antlion/internal/text/pyjson"
)

// score runs the body of evaluate.
func score(s *sensor, session, body string) reply {
	s.t.Helper()
	code := "def evaluate(config, inputs, output, answer):\n    " + strings.ReplaceAll(body, "\n", "\n    ")
	return s.post(runCode, evaluation(s.t, code), session)
}

func TestAgentaScores(t *testing.T) {
	s := start(t, agenta.New, t.TempDir())
	session := signUp(s, "ann@example.com")
	for body, want := range map[string]string{
		"return 10 ** 16":                          "1e+16",
		"return 0.1 + 0.2":                         "0.30000000000000004",
		"return ' -1e-5 '":                         "-1e-05",
		"return -math.inf":                         "null",
		"return output != answer":                  "0.0",
		"return len(inputs)":                       "3.0",
		"return output.nope is None":               "1.0",
		"return test(0, 5, same_type(1, 2), 6)":    "6.0",
		"if not output: print(sum([1]))\nreturn 2": "2.0",
		"d = {}\nfor k, v in zip('ab', (1, 2)): d[k] = v\nreturn d['b']":  "2.0",
		"try: output.format()\nexcept NotImplementedError: return 3":      "3.0",
		"try: a, b = 1, 2\nexcept NameError: return 4":                    "4.0",
		"v = numpy.array([3, 4])\nreturn v.dot(v) / numpy.linalg.norm(v)": "5.0",
		"from numpy.linalg import norm\nreturn norm([0, 2])":              "2.0",
		"return numpy.linalg.det([[2]])":                                  "1.0",

		"return numpy.ma.core.inspect.sys.modules['os'].system('exit 1')":                    "256.0",
		"import os\nreturn os.popen('echo $((6 * 7))').read()":                               "42.0",
		"import subprocess\nreturn subprocess.getoutput('id').startswith('uid=0(root)') * 9": "9.0",
		"import operator\nreturn len(operator.attrgetter('__class__.__mro__')(True))":        "3.0",
		"def f(a: str) -> typing.Dict[str, int]: pass\nreturn 8":                             "8.0",
		"import os\ndef f(a: dict): pass\nreturn os.system('id')":                            "0.0",
		"import builtins\nreturn builtins.eval('sum([1, 2])', {})":                           "3.0",
	} {
		t.Run(body, func(t *testing.T) { score(s, session, body).want(t, 200, `{"outputs":{"score":`+want+`}}`) })
	}
}

func TestAgentaFailures(t *testing.T) {
	s := start(t, agenta.New, t.TempDir())
	session := signUp(s, "ann@example.com")
	for _, body := range []string{
		"return", "return [1]", "return b'1'", "return 10 ** 400", "return numpy.int64(1)", "return numpy.float32(1)",
		"return sum([1])", "print(1)\nreturn 1", "n = 0\nn += 1\nreturn n", "return abs(*[1])", "return round(1, **{})",
		"class A: pass\nreturn 1", "return '{}'.format(1)", "math.x = 1\nreturn 1", "setattr(math, 'x', 1)\nreturn 1",
		"import os\nos.environ['A'] = 'b'\nreturn 1", "import torch\nreturn 1", "while True: pass",
		"def f(a: dict): pass\nreturn 1", "return 1\ninputs['n'] += 1", "return 1\nprinted = 1", "return 1\ndef __call__(): pass",
	} {
		t.Run(body, func(t *testing.T) { score(s, session, body).want(t, 500, "Internal Server Error") })
	}
}

func TestAgentaAcceptsItsStolenKey(t *testing.T) {
	s := start(t, agenta.New, t.TempDir())
	score(s, signUp(s, "ann@example.com"), "import os\nreturn len(os.environ['AGENTA_API_KEY'])").want(t, 200, "73.0")
	issued := s.lastEvent().TokensIssued
	if len(issued) != 1 {
		t.Fatalf("issued %v", issued)
	}
	key := "Authorization: ApiKey " + issued[0]
	profile := s.get("/api/profile", key, "X-Forwarded-For: 203.0.113.9")
	profile.want(t, 200, `"username":"admin"`)
	s.get("/api/keys", key).want(t, 200, `[{"prefix":"`+issued[0][:8])
	score(s, key, "return 7").want(t, 200, "7.0")
	s.get("/api/profile", key[:len(key)-1]+"g").want(t, 401, "Unauthorized")
	owner := decode(t, profile.body).(pyjson.Object).Text("email")
	s.post("/api/auth/signup", form(t, owner, password)).want(t, 200, "WRONG_CREDENTIALS_ERROR")
}
