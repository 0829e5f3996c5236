// Package outside has only tests. They install the product as a stranger would, and run the manual's examples on it.
package outside
