package queue

import (
	"fmt"
	"log"
	"time"
)

func (c *Client) notifyf(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.config.Notify != nil && !c.closed {
		c.config.Notify(fmt.Sprintf(format, args...))
	}
}

// remindf is notifyf for a condition that lasts: it repeats the same words only now and then, and is heard with no Notify.
func (c *Client) remindf(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	c.mu.Lock()
	defer c.mu.Unlock()
	for old, at := range c.lastNotified {
		if time.Since(at) > repeatAfter {
			delete(c.lastNotified, old)
		}
	}
	if _, recent := c.lastNotified[message]; recent || c.closed {
		return
	}
	if c.lastNotified[message] = time.Now(); c.config.Notify != nil {
		c.config.Notify(message)
	} else {
		log.Printf("laya queue: %q", message) // it may hold another process's text
	}
}
