// Stands for TypeScript in the bundle, which has no room for it. The driver says where it is installed.
module.exports = require(process.env.FAULTLINE_TYPESCRIPT);
