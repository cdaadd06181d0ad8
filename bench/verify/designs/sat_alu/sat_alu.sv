module sat_alu (
    input  logic [2:0] op,
    input  logic       is_signed,
    input  logic [7:0] a,
    input  logic [7:0] b,
    output logic [7:0] y,
    output logic       saturated,
    output logic       zero
);
  typedef enum logic [2:0] {ADD, SUB, ABSDIFF, MIN, MAX, AVG, SHL, SHR} op_t;

  logic signed [15:0] wide_a, wide_b, difference, exact, lowest, highest;

  assign wide_a = {{8{is_signed & a[7]}}, a};
  assign wide_b = {{8{is_signed & b[7]}}, b};
  assign difference = wide_a - wide_b;

  always_comb begin
    case (op_t'(op))
      ADD: exact = wide_a + wide_b;
      SUB: exact = difference;
      ABSDIFF: exact = difference[15] ? -difference : difference;
      MIN: exact = difference[15] ? wide_a : wide_b;
      MAX: exact = difference[15] ? wide_b : wide_a;
      AVG: exact = (wide_a + wide_b + 16'sd1) >>> 1;
      SHL: exact = wide_a <<< b[2:0];
      SHR: exact = wide_a >>> b[2:0];
    endcase
  end

  assign lowest  = is_signed ? -16'sd128 : 16'sd0;
  assign highest = is_signed ? 16'sd127 : 16'sd255;

  always_comb begin
    if (exact > highest) begin
      y = highest[7:0];
      saturated = 1'b1;
    end else if (exact < lowest) begin
      y = lowest[7:0];
      saturated = 1'b1;
    end else begin
      y = exact[7:0];
      saturated = 1'b0;
    end
  end

  assign zero = y == 8'd0;
endmodule
