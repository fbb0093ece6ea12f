package litellm

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"antlion/emulators/internal/fastapi"
	"antlion/internal/lists"
	"antlion/internal/text/pyjson"
)

const (
	usualDimensions = 1536
	// maxEmbeddings keeps a small request from getting a huge reply.
	maxEmbeddings = 32
)

func embeddings(call *llmCall) *fastapi.Response {
	request := call.Fields()
	inputs := request.List("input")
	// A list of numbers is one input, in tokens.
	if len(inputs) == 0 || pyjson.TypeName(inputs[0]) == "int" {
		inputs = []any{request.Get("input")}
	}
	if len(inputs) > maxEmbeddings {
		return call.rejected(fmt.Sprintf("Invalid 'input': array length must be %d or less.", maxEmbeddings))
	}
	dimensions := int64(usualDimensions)
	if strings.Contains(call.model.name, "large") {
		dimensions *= 2
	}
	if asked, ok := request.Get("dimensions").(int64); ok {
		if asked < 1 || asked > dimensions {
			return call.rejected(fmt.Sprintf("Invalid value for 'dimensions' = %d. Must be between 1 and %d.", asked, dimensions))
		}
		dimensions = asked
	}
	var data []any
	for i, input := range inputs {
		vector := unitVector(fmt.Sprintln(call.proxy.deploymentID(call.model), input), int(dimensions))
		data = append(data, pyjson.Obj("embedding", encodeVector(vector, request.Text("encoding_format")), "index", i, "object", "embedding"))
	}
	return call.whole(pyjson.Obj("model", call.model.name, "data", data, "object", "list", "usage", pyjson.Obj("completion_tokens", 0,
		"prompt_tokens", call.promptTokens, "total_tokens", call.promptTokens, "completion_tokens_details", nil, "prompt_tokens_details", nil)), 0)
}

// unitVector points in a direction that depends on nothing but the seed.
func unitVector(seed string, dimensions int) []float32 {
	random := rand.New(rand.NewChaCha8(sha256.Sum256([]byte(seed))))
	vector, squares := make([]float32, dimensions), 0.0
	for i := range vector {
		x := random.NormFloat64()
		vector[i], squares = float32(x), squares+x*x
	}
	for i := range vector {
		vector[i] /= float32(math.Sqrt(squares))
	}
	return vector
}

func encodeVector(vector []float32, format string) any {
	if format == "base64" {
		packed, _ := binary.Append(nil, binary.LittleEndian, vector) // floats have a fixed size
		return base64.StdEncoding.EncodeToString(packed)
	}
	return lists.Map(vector, func(x float32) any { return pyjson.Raw(strconv.FormatFloat(float64(x), 'g', -1, 32)) })
}
