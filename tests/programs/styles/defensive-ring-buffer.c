/* Exercises a ring buffer written to a safety-critical coding standard. */
#include <stdint.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#define RING_SIZE (4U)
typedef float float32_t;
typedef enum Status_Tag { E_OK = 0, E_FULL = -1, E_NULL = -2 } Status;
typedef struct Sample_Tag { uint16_t id; float32_t value; } Sample;
typedef struct Ring_Tag Ring;
struct Ring_Tag { Sample items[RING_SIZE]; uint8_t head; uint8_t count; };

static Status Ring_Put(Ring * const ring, const Sample * const sample)
{
    Status result = E_NULL;
    if ((NULL != ring) && (NULL != sample))
    {
        if (ring->count < (uint8_t)RING_SIZE)
        {
            const size_t at = ((size_t)ring->head + (size_t)ring->count) % RING_SIZE;
            (void)memcpy(&ring->items[at], sample, sizeof(Sample));
            ring->count++;
            result = E_OK;
        }
        else
        {
            result = E_FULL;
        }
    }
    return result;
}

int main(void)
{
    Ring ring;
    uint16_t index;
    (void)memset((void *)&ring, 0, sizeof(ring));
    for (index = 0U; index < 9U; index++)
    {
        const Sample sample = { index, (float32_t)index * 0.5F };
        const Status status = Ring_Put(&ring, &sample);
        if (E_FULL == status)
        {
            const Sample *oldest = &ring.items[ring.head];
            (void)printf("dropped %u %.1f\n", (unsigned int)oldest->id, (double)oldest->value);
            ring.head = (uint8_t)((ring.head + 1U) % RING_SIZE);
            ring.count--;
        }
    }
    (void)printf("%d %zu\n", (int32_t)Ring_Put(&ring, (const Sample *)NULL), sizeof(Ring));
    return 0;
}
