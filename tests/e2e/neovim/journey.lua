-- A pack author's session, on top of the set-up that docs/reference/editors/protocol.md gives.
-- It writes what it saw as JSON, for the test to judge.

local seen = {}

local function wait(what, condition)
  local value
  vim.wait(90000, function()
    value = condition()
    return value
  end, 20)
  return value or error("Gave up on " .. what .. ", having seen " .. vim.inspect(seen))
end

local function diagnostic(matches)
  return vim.iter(vim.diagnostic.get(0)):find(matches)
end

local function is_error(found)
  return found.severity == vim.diagnostic.severity.ERROR
end

local function text_of(found)
  return vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1]
end

local function lens_titles()
  return vim.tbl_map(function(each)
    return each.lens.command.title
  end, vim.lsp.codelens.get({ bufnr = 0 }))
end

local answers = {}
seen.questions = {}
vim.ui.select = function(items, options, choose)
  local wanted = table.remove(answers, 1)
  table.insert(seen.questions, options.prompt)
  for index, item in ipairs(items) do
    if vim.startswith(options.format_item(item), wanted) then
      return choose(item, index)
    end
  end
  error("No " .. wanted .. " among " .. vim.inspect(items))
end

vim.cmd("filetype on")
vim.cmd.edit(arg[1])
local last = vim.api.nvim_buf_line_count(0)
local client = wait("the server", function()
  return vim.lsp.get_clients({ bufnr = 0 })[1]
end)
seen.encoding = client.offset_encoding

-- A typo after wide characters, and its quick fix.
local column = vim.fn.getline(last):find("test%-result") + 5
vim.api.nvim_buf_set_text(0, last - 1, column, last - 1, column + 1, {})
local typo = wait("the typo", function()
  return diagnostic(is_error)
end)
seen.typo = text_of(typo)
vim.api.nvim_win_set_cursor(0, { last, 0 })
vim.lsp.buf.code_action({ apply = true })
wait("the fix", function()
  return not diagnostic(is_error)
end)
seen.fixed = vim.fn.getline(last)

-- A run from the lens, with the buffer unsaved.
answers = { "Run comparison", "Start: demo-fast, demo-thorough", "Run" }
vim.api.nvim_win_set_cursor(0, { 1, 0 })
vim.lsp.codelens.run()
wait("the ranking", function()
  return vim.iter(lens_titles()):any(function(title)
    return vim.endswith(title, "undecided")
  end)
end)
seen.lenses = lens_titles()
local failed = wait("the failed judge", function()
  return diagnostic(function(found)
    return found.code == "judge-failed" and found.lnum == last - 1
  end)
end)
seen.failure = failed.message

-- From the failed judge to the failing line, in a buffer that the server is not attached to.
local place = failed.user_data.lsp.relatedInformation[1].location
vim.lsp.util.show_document(place, client.offset_encoding)
seen.cited = text_of(wait("the evidence", function()
  return vim.diagnostic.get(0)[1]
end))

client:stop()
wait("the server's exit", function()
  return client:is_stopped()
end)
vim.fn.writefile({ vim.json.encode(seen) }, arg[2])
