// Package immutable has its framework copy what handlers read.
package immutable

import (
	"log"

	"github.com/gofiber/fiber/v2"
)

var Config = fiber.Config{Immutable: true}

func Text(c *fiber.Ctx) error {
	go log.Print(c.Params("id"))
	return nil
}

func Context(c *fiber.Ctx) error {
	go func() { log.Print(c.IP()) }() // want escape
	return nil
}
