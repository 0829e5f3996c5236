// A call to /v1/decide as a request body, and as programs that send it.

// The schema goes in as it was typed: parsing it would reorder keys such as "2" and respell numbers, and both reach the model.
export function requestBody(schema, fields) {
  try {
    JSON.parse(schema);
  } catch (error) {
    throw new Error(`The schema is not JSON: ${error.message}`);
  }
  const lines = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `"${key}": ${JSON.stringify(value)}`);
  lines.push(`"schema": ${schema.trim().replaceAll("\n", "\n  ")}`);
  return `{\n  ${lines.join(",\n  ")}\n}`;
}

// In JSON a tab can only be spacing, and these characters can only be inside strings, where an escape means the same.
// As they are, they would end a Go raw string, or be acted on by a terminal or hidden by an editor.
function pasteable(json) {
  const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return json.replaceAll("\t", "  ").replace(/[`\x7f-\x9f\p{Cf}]/gu, (found) => found.split("").map(escape).join(""));
}

// No line of JSON is the word JSON, so nothing in the body can end the here-document.
const curl = (url, body, needsKey) => `curl -sS --fail-with-body '${url.replaceAll("'", "%27")}' \\
  -H 'Content-Type: application/json' ${needsKey ? '-H "Authorization: Bearer $LAYA_API_KEY" ' : ""}--data-binary @- <<'JSON'
${pasteable(body)}
JSON
`;

const go = (url, body, needsKey) => `package main

import (
	"io"
	"log"
	"net/http"
	"os"
	"strings"
)

const body = \`${pasteable(body)}\`

func main() {
	request, err := http.NewRequest(http.MethodPost, ${JSON.stringify(url)}, strings.NewReader(body))
	if err != nil {
		log.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")${needsKey ? `
	request.Header.Set("Authorization", "Bearer "+os.Getenv("LAYA_API_KEY"))` : ""}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		log.Fatal(err)
	}
	defer response.Body.Close()
	if _, err := io.Copy(os.Stdout, response.Body); err != nil {
		log.Fatal(err)
	}
	if response.StatusCode != http.StatusOK {
		log.Fatal(response.Status)
	}
}
`;

export const snippets = { curl, go };
