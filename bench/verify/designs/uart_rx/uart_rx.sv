module uart_rx #(
    parameter int DIVISOR = 4
) (
    input  logic       clk,
    input  logic       rst,
    input  logic       rx,
    input  logic       parity_en,
    input  logic       parity_odd,
    output logic [7:0] data,
    output logic       done,
    output logic       parity_error,
    output logic       frame_error,
    output logic       busy
);
  localparam int TIMER_BITS = $clog2(DIVISOR);

  typedef enum logic [2:0] {IDLE, START, DATA, PARITY, STOP} state_t;

  state_t state;
  logic [TIMER_BITS-1:0] timer;
  logic [2:0] index;
  logic [7:0] shift;
  logic has_parity, wants_odd, mismatch;

  assign busy = state != IDLE;

  always_ff @(posedge clk) begin
    done <= 1'b0;
    if (rst) begin
      state <= IDLE;
      data <= 8'd0;
      parity_error <= 1'b0;
      frame_error <= 1'b0;
      mismatch <= 1'b0;
    end else if (state == IDLE) begin
      if (!rx) begin
        state <= START;
        timer <= TIMER_BITS'(DIVISOR / 2 - 1);
        has_parity <= parity_en;
        wants_odd <= parity_odd;
      end
    end else if (timer != 0) begin
      timer <= timer - 1'b1;
    end else begin
      timer <= TIMER_BITS'(DIVISOR - 1);
      case (state)
        START: begin
          state <= rx ? IDLE : DATA;
          index <= 3'd0;
        end
        DATA: begin
          shift <= {rx, shift[7:1]};
          index <= index + 3'd1;
          if (index == 3'd7) state <= has_parity ? PARITY : STOP;
        end
        PARITY: begin
          mismatch <= (^shift ^ rx) != wants_odd;
          state <= STOP;
        end
        default: begin
          data <= shift;
          parity_error <= has_parity && mismatch;
          frame_error <= !rx;
          done <= 1'b1;
          state <= IDLE;
        end
      endcase
    end
  end
endmodule
