// Model-written questions over Amazon's and Apple's filings. An answer needs each part of the gold one.
export const FILINGS: Record<"development" | "test", [question: string, gold: string][]> = {
  development: [
    [
      "Compare Amazon's and Apple's operating income for Q1 2024",
      "$15,307 million; $27,900 million",
    ],
    [
      "What is Apple's income statement for 2023?",
      "$383,285 million; $114,301 million; $96,995 million",
    ],
    ["What were Amazon's inventories at the end of 2024?", "$34,214 million"],
    ["By what percentage did Apple's Mac sales change from 2022 to 2023?", "-26.9%"],
    [
      "What is Apple's FY2023 working capital ratio? Define it as total current assets divided by total current liabilities. Round your answer to two decimal places.",
      "0.99",
    ],
    [
      "Act as a lender who has only the cash flow statement. How much was Amazon's FY2024 capital expenditure, in USD billions?",
      "$83.0 billion",
    ],
    [
      "What is Amazon's FY2024 free cash flow, defined as cash from operations less capex? Answer in USD millions.",
      "$32,878 million",
    ],
    [
      "What is Amazon's FY2024 return on assets (ROA)? ROA is defined as: FY2024 net income / (average total assets between FY2023 and FY2024). Answer in units of percents and round to one decimal place.",
      "10.3%",
    ],
    [
      "What is Amazon's FY2024 days payable outstanding (DPO)? DPO is defined as: 365 * (average accounts payable between FY2023 and FY2024) / (FY2024 COGS + change in inventory between FY2023 and FY2024). Round your answer to two decimal places.",
      "100.04",
    ],
    [
      "Did Apple's gross margin improve in FY2023? If gross margin is not a useful metric for a company like this, say so and explain why.",
      "Yes",
    ],
    ["Does Apple have positive working capital based on FY2023 data?", "No"],
    ["Has Amazon increased its long-term debt between FY2023 and FY2024?", "No"],
    ["How did Amazon's effective tax rate in FY2024 compare with FY2023?", "13.5%; 19.0%"],
    [
      "Among operating, investing and financing activities, which brought in the most cash for Amazon in FY2024?",
      "Operating activities",
    ],
    [
      "What drove the change in Apple's Services sales in FY2023?",
      "Higher sales across all lines of business",
    ],
    ["What are Amazon's reportable segments as of FY2024?", "North America, International and AWS"],
    ["Has Apple paid dividends to its shareholders in FY2023?", "Yes"],
    ["Has Amazon reported any ongoing legal proceedings in FY2024?", "Yes"],
    ["How many people did Apple employ at the end of FY2023?", "161,000"],
    ["On which exchange is Amazon's stock traded?", "Nasdaq"],
  ],
  test: [
    ["Compare Amazon's and Apple's revenue for Q1 2024", "$143,313 million; $90,753 million"],
    [
      "What is Amazon's balance sheet in 2023?",
      "$527,854 million; $172,351 million; $164,917 million; $201,875 million",
    ],
    ["Compare Apple's and Amazon's net income for Q1 2024", "$23,636 million; $10,431 million"],
    ["Compare the total assets of Amazon and Apple in 2023", "$527,854 million; $352,583 million"],
    [
      "Which had the higher cost of sales in 2023, Amazon or Apple?",
      "$304,739 million; $214,137 million",
    ],
    [
      "What is Apple's balance sheet in 2023?",
      "$352,583 million; $290,437 million; $62,146 million",
    ],
    [
      "Show Amazon's cash flow statement for 2024",
      "$115,877 million; -$94,342 million; -$11,812 million",
    ],
    ["How much did Apple spend on research and development in Q1 2024?", "$7,903 million"],
    ["What were AWS's net sales for Amazon in Q1 2024?", "$25,037 million"],
    [
      "By how much did Amazon's revenue grow from 2023 to 2024?",
      "$574,785 million; $637,959 million",
    ],
    ["What was Apple's operating margin in 2023?", "29.8%"],
    ["What were Apple's diluted earnings per share in 2023?", "$6.13"],
  ],
};
