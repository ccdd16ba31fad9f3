/* An Arduino Uno in simavr. What its USB serial port sends goes to standard output.
 *
 *   simulated_uno FIRMWARE.elf midi BAUD   standard input arrives on pin 2, with no gap between bytes
 *   simulated_uno FIRMWARE.elf knob 0      each byte of standard input sets A0 (0 to 250: 0 to 5 V) for 20 ms
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <simavr/avr_adc.h>
#include <simavr/avr_ioport.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>

enum { CLOCK_HZ = 16000000, MILLISECOND = CLOCK_HZ / 1000, SUPPLY_MV = 5000 };

static avr_irq_t *input_pin;
static avr_cycle_count_t cycles_per_bit, last_cycle = -1;
static int serial_out;

static void on_serial_byte(avr_irq_t *irq, uint32_t value, void *unused) {
  unsigned char byte = value;
  if (write(serial_out, &byte, 1) != 1) exit(3);
}

/* The firmware gets a while to empty its buffers after the input ends. */
static int next_input(avr_cycle_count_t now) {
  int byte = getchar();
  if (byte == EOF) last_cycle = now + 100 * MILLISECOND;
  return byte;
}

static avr_cycle_count_t send_bit(avr_t *uno, avr_cycle_count_t now, void *unused) {
  static unsigned frame; /* the bits still to send, lowest first: start, eight of data, stop */
  if (!frame) {
    int byte = next_input(now);
    if (byte == EOF) return 0;
    frame = 1 << 9 | byte << 1;
  }
  avr_raise_irq(input_pin, frame & 1);
  frame >>= 1;
  return now + cycles_per_bit;
}

static avr_cycle_count_t turn_knob(avr_t *uno, avr_cycle_count_t now, void *unused) {
  int position = next_input(now);
  if (position == EOF) return 0;
  avr_raise_irq(input_pin, position * SUPPLY_MV / 250);
  return now + 20 * MILLISECOND;
}

int main(int argc, char **argv) {
  serial_out = dup(STDOUT_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO); /* simavr logs to standard output */

  elf_firmware_t firmware = {0};
  if (argc != 4 || elf_read_firmware(argv[1], &firmware)) return 1;
  firmware.frequency = CLOCK_HZ;
  firmware.vcc = firmware.avcc = SUPPLY_MV;
  avr_t *uno = avr_make_mcu_by_name("atmega328p");
  avr_init(uno);
  avr_load_firmware(uno, &firmware);

  uint32_t no_echo_or_sleep = 0;
  avr_ioctl(uno, AVR_IOCTL_UART_SET_FLAGS('0'), &no_echo_or_sleep);
  avr_irq_register_notify(avr_io_getirq(uno, AVR_IOCTL_UART_GETIRQ('0'), UART_IRQ_OUTPUT), on_serial_byte, NULL);

  if (strcmp(argv[2], "midi") == 0) {
    cycles_per_bit = CLOCK_HZ / atoi(argv[3]);
    input_pin = avr_io_getirq(uno, AVR_IOCTL_IOPORT_GETIRQ('D'), 2);
    avr_raise_irq(input_pin, 1);
    avr_cycle_timer_register(uno, 10 * MILLISECOND, send_bit, NULL);
  } else {
    input_pin = avr_io_getirq(uno, AVR_IOCTL_ADC_GETIRQ, ADC_IRQ_ADC0);
    avr_cycle_timer_register(uno, 10 * MILLISECOND, turn_knob, NULL);
  }

  while (uno->cycle < last_cycle) {
    int state = avr_run(uno);
    if (state == cpu_Done || state == cpu_Crashed) return 2;
  }
  return 0;
}
