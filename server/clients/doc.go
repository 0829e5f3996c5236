// Package clients holds tests that use the laya program from outside: the snippets of docs/clients.md on the vendors'
// own clients, and the playground in Chromium. They need LAYA_TEST_CLIENTS to name a folder made by ./install.
package clients
