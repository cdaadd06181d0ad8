// A token-bucket rate limiter. README.md is its specification.
module token_bucket #(
    parameter int CAPACITY = 12
) (
    input  logic       clk,
    input  logic       rst_n,
    input  logic       tick,
    input  logic       drain,
    input  logic       request,
    input  logic [2:0] cost,
    output logic       grant,
    output logic [3:0] level,
    output logic       full
);

  logic [3:0] earned;
  logic [3:0] spent;

  assign full   = level == 4'(CAPACITY);
  assign grant  = request && !drain && level >= 4'(cost);
  assign earned = tick && !full ? 4'd1 : 4'd0;
  assign spent  = grant ? 4'(cost) : 4'd0;

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      level <= 4'(CAPACITY);
    end else if (drain) begin
      level <= 4'd0;
    end else begin
      level <= level + earned - spent;
    end
  end

endmodule
