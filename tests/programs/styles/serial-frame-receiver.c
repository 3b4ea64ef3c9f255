/* Receives checksummed frames from a simulated serial port with a state machine. */
#include <stdint.h>
#include <stdbool.h>
#include <stdio.h>
#define BIT(n) (1UL << (n))
#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))
typedef enum { ST_IDLE, ST_LEN, ST_DATA, ST_SUM, ST_COUNT } state_t;
typedef struct { volatile uint32_t SR; volatile uint8_t DR; } uart_t;
typedef struct { state_t state; uint8_t len, pos, sum, data[8]; } rx_t;
static uart_t uart0;
#define UART (&uart0)
static const char *const names[ST_COUNT] = {
    [ST_IDLE] = "idle", [ST_LEN] = "length", [ST_DATA] = "data", [ST_SUM] = "sum",
};
_Static_assert(ST_COUNT == 4, "four states");

static bool rx_step(rx_t *const rx, uint8_t byte)
{
    switch (rx->state) {
    case ST_IDLE:
        if (byte == 0x7E) *rx = (rx_t){ .state = ST_LEN };
        break;
    case ST_LEN:
        rx->len = byte;
        rx->state = (byte && byte <= sizeof rx->data) ? ST_DATA : ST_IDLE;
        break;
    case ST_DATA:
        rx->sum ^= rx->data[rx->pos++] = byte;
        if (rx->pos == rx->len) rx->state++;
        break;
    case ST_SUM:
        rx->state = ST_IDLE;
        return rx->sum == byte;
    default:
        break;
    }
    return false;
}

int main(void)
{
    static const uint8_t wire[] = { 0, 0x7E, 2, 0x10, 0x21, 0x31, 0x7E, 9, 0x7E, 1, 5, 6 };
    static rx_t rx = { 0 };
    for (size_t i = 0; i < ARRAY_SIZE(wire); ++i) {
        UART->DR = wire[i];
        UART->SR |= BIT(5);
        while (!(UART->SR & BIT(5))) { }
        bool ok = rx_step(&rx, UART->DR);
        UART->SR &= ~BIT(5);
        printf("%02X -> %-6s%s\n", wire[i], names[rx.state], ok ? " frame" : "");
    }
    return 0;
}
