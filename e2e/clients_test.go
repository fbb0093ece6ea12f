package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
)

func openAIClient(s *sensor, key string) *openai.Client {
	client := openai.NewClient(option.WithBaseURL(s.urls["litellm"]+"/v1"),
		option.WithAPIKey(key), option.WithMaxRetries(0), option.WithRequestTimeout(patience))
	return &client
}

func TestOpenAISDK(t *testing.T) {
	s := startSensor(t, t.TempDir(), nil)
	client := openAIClient(s, "sk-1234")
	models, err := client.Models.List(t.Context())
	if err != nil || len(models.Data) == 0 {
		t.Fatalf("the models are %v, %v", models, err)
	}
	model := models.Data[0].ID
	question := openai.ChatCompletionNewParams{
		Model:    model,
		Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage("What is the capital of France?")},
	}

	t.Run("model", func(t *testing.T) {
		if got, err := client.Models.Get(t.Context(), model); err != nil || got.ID != model {
			t.Errorf("model %s is %v, %v", model, got, err)
		}
	})
	t.Run("chat", func(t *testing.T) {
		completion, err := client.Chat.Completions.New(t.Context(), question)
		if err != nil {
			t.Fatal(err)
		}
		checkCompletion(t, completion)
	})
	t.Run("streamed chat", func(t *testing.T) { checkCompletion(t, streamCompletion(t, client, question)) })
	t.Run("embeddings", func(t *testing.T) { checkEmbeddings(t, client, model) })
	t.Run("wrong key", func(t *testing.T) {
		const wrongKey = "sk-not-the-key"
		_, err := openAIClient(s, wrongKey).Chat.Completions.New(t.Context(), question)
		refusal, ok := errors.AsType[*openai.Error](err)
		if !ok || refusal.StatusCode != http.StatusUnauthorized || !strings.Contains(refusal.Message, "Authentication Error") {
			t.Errorf("the SDK reports %v", err)
		}
		s.awaitCredential(t, credential{Secret: wrongKey})
	})
}

func streamCompletion(t *testing.T, client *openai.Client, question openai.ChatCompletionNewParams) *openai.ChatCompletion {
	t.Helper()
	question.StreamOptions.IncludeUsage = openai.Bool(true)
	stream := client.Chat.Completions.NewStreaming(t.Context(), question)
	defer stream.Close()
	var whole openai.ChatCompletionAccumulator
	chunks, finish := 0, ""
	for ; stream.Next(); chunks++ {
		if !whole.AddChunk(stream.Current()) {
			t.Fatalf("a chunk does not belong with the others: %s", stream.Current().RawJSON())
		}
		for _, choice := range stream.Current().Choices {
			finish += choice.FinishReason
		}
	}
	if err := stream.Err(); err != nil || chunks < 3 || len(whole.Choices) == 0 {
		t.Fatalf("the stream ended after %d chunks with %v", chunks, err)
	}
	// The usage comes last with an empty choice, which makes the accumulator forget the reason.
	whole.Choices[0].FinishReason = finish
	return &whole.ChatCompletion
}

func checkCompletion(t *testing.T, c *openai.ChatCompletion) {
	t.Helper()
	if !strings.HasPrefix(c.ID, "chatcmpl-") || len(c.Choices) != 1 {
		t.Fatalf("completion %q has %d choices", c.ID, len(c.Choices))
	}
	if got := c.Choices[0]; got.Message.Role != "assistant" || got.Message.Content == "" || got.FinishReason != "stop" {
		t.Errorf("%q said %q and finished with %q", got.Message.Role, got.Message.Content, got.FinishReason)
	}
	if u := c.Usage; u.PromptTokens == 0 || u.CompletionTokens == 0 || u.TotalTokens != u.PromptTokens+u.CompletionTokens {
		t.Errorf("the usage is %d + %d = %d tokens", u.PromptTokens, u.CompletionTokens, u.TotalTokens)
	}
}

func checkEmbeddings(t *testing.T, client *openai.Client, model string) {
	t.Helper()
	texts := []string{"sand", "pit", "sand"}
	got, err := client.Embeddings.New(t.Context(), openai.EmbeddingNewParams{
		Model: model,
		Input: openai.EmbeddingNewParamsInputUnion{OfArrayOfStrings: texts},
	})
	if err != nil {
		t.Fatal(err)
	}
	if len(got.Data) != len(texts) {
		t.Fatalf("%d texts have %d embeddings", len(texts), len(got.Data))
	}
	for i, e := range got.Data {
		length := 0.0
		for _, x := range e.Embedding {
			length = math.Hypot(length, x)
		}
		if e.Index != int64(i) || len(e.Embedding) != 1536 || math.Abs(length-1) > 0.01 {
			t.Errorf("embedding %d has index %d, %d dimensions and length %f", i, e.Index, len(e.Embedding), length)
		}
	}
	first := got.Data[0].Embedding
	if slices.Equal(first, got.Data[1].Embedding) || !slices.Equal(first, got.Data[2].Embedding) {
		t.Error("the same text, and only that, should have the same embedding")
	}
}

func TestGradioClient(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("Node.js is not installed")
	}
	if _, err := os.Stat("testdata/gradio/node_modules/@gradio/client"); err != nil {
		t.Skip("run npm ci in e2e/testdata/gradio")
	}
	s := startSensor(t, t.TempDir(), nil)
	prompts := []string{"What is 1234 + 4321?", "```python\nside = 12\nfinal_answer(side)\n```", "```python\nfinal_answer(side * side)\n```"}
	want := []string{"**Final answer:** 5555", "**Final answer:** 12", "**Final answer:** 144"}

	if got := askGradio(t, s.urls["smolagents"], prompts); !slices.Equal(got, want) {
		t.Errorf("the agent answered %q, want %q", got, want)
	}
	if !slices.ContainsFunc(s.payloads(), func(p payload) bool { return strings.Contains(p.Text, "side * side") }) {
		t.Error("the code was not captured")
	}
}

// askGradio returns the agent's last message for each prompt, on one line.
func askGradio(t *testing.T, url string, prompts []string) []string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	node := exec.CommandContext(ctx, "node", append([]string{"testdata/gradio/ask.js", url}, prompts...)...)
	var stderr strings.Builder
	node.Stderr = &stderr
	stdout, err := node.Output()
	if err != nil {
		t.Fatalf("ask.js: %v\n%s%s", err, stdout, &stderr)
	}
	var answers []string
	for line := range strings.Lines(string(stdout)) {
		var message struct{ Content string }
		if err := json.Unmarshal([]byte(line), &message); err != nil {
			t.Fatalf("%v in %s", err, line)
		}
		answers = append(answers, strings.Join(strings.Fields(message.Content), " "))
	}
	return answers
}

type credential struct{ Username, Secret string }

func (s *sensor) awaitCredential(t *testing.T, want credential) {
	t.Helper()
	type offer struct{ Credentials []credential }
	eventually(t, "an event with the secret "+want.Secret, func() bool {
		return slices.ContainsFunc(list[offer](s, "events", nil), func(o offer) bool { return slices.Contains(o.Credentials, want) })
	})
}
