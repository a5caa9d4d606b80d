# Workflows
Needs setting up: 需要配置
Last run: 上次运行
runs as %(id)s: 运行记录归入 %(id)s
Never: 从未运行
Next run: 下次运行
Not scheduled: 未安排
No workflows yet: 还没有工作流
"A workflow is a YAML file in the project's workflows folder. For some to start from, run this in the project:": 工作流是项目 workflows 文件夹中的 YAML 文件。在项目中运行以下命令，即可得到几个示例：
This workflow has a mistake, and cannot be started until it is mended.: 此工作流有 %(num)s 处错误，修正之前无法启动。
Its last good version keeps the schedule.: 自动运行仍使用上一个正确的版本。
This machine lacks something that the workflow needs.: 这台机器缺少此工作流所需的配置。
Recent runs: 最近的运行
Triggers: 触发器
"Next, in your time zone:": 接下来（你所在的时区）：
"It cannot fire: %(reason)s": 无法触发：%(reason)s
The latest times that it was due: 最近的触发记录
Queued: 排队中
None fires until the mistakes are mended.: 修正错误之前不会触发。
It runs only when someone starts it.: 仅在有人手动启动时运行。

# The run form
Start a run: 发起运行
Start the run: 开始运行
required: 必填
Choose…: 请选择…
Not set: 不设置
"Yes": 是
"No": 否
One on each line.: 每行一项。
Written as JSON.: 请用 JSON 格式填写。
"Its keys: %(keys)s.": 包含的键：%(keys)s。
A path from the project's folder.: 相对于项目文件夹的路径。
From %(least)s to %(most)s.: 范围为 %(least)s 到 %(most)s。
At least %(least)s.: 不小于 %(least)s。
At most %(most)s.: 不大于 %(most)s。
This workflow needs no inputs.: 此工作流不需要输入。
Nothing was started. Mend the marked fields, and try again.: 尚未启动。请修正标出的字段后重试。
Starting a run needs the role of an admin.: 只有管理员才能发起运行。
“%(typed)s” is not a number, such as 12 or 0.5.: “%(typed)s”不是数字。请填写如 12 或 0.5 这样的数字。
“%(typed)s” is not a whole number, such as 12.: “%(typed)s”不是整数。请填写如 12 这样的整数。
"Not accepted: %(reason)s": 不符合要求：%(reason)s
Line %(line)s is not valid JSON. Check its straight quotes, commas and brackets.: 第 %(line)s 行不是有效的 JSON。请检查引号、逗号和括号，它们都须为英文半角。
"This is too small: the least is %(least)s.": 数值太小，最小为 %(least)s。
"This is too large: the most is %(most)s.": 数值太大，最大为 %(most)s。
"The project may not read %(path)s. To allow it, add to orchestrator.yaml:": 项目无权读取 %(path)s。如需允许，请在 orchestrator.yaml 中加入：
Choose one.: 请选择一项。
Fill this in.: 请填写此项。

# Runs
Newest first. Tick two runs to see what differs between them.: 最新的在前。勾选两次运行，即可查看它们的差异。
Choose to compare: 选择以对比
Run id: 运行编号
Compare run %(id)s: 对比运行 %(id)s
A rerun of %(id)s. Compare them.: 这是 %(id)s 的重跑。对比两者。
Tick one more: 请再勾选一个
Untick: 取消勾选
From day: 开始日期
To day: 结束日期
Id starts with: 编号开头
No run fits these filters: 没有符合筛选条件的运行
Show all runs: 查看全部运行
No runs yet: 还没有运行记录
Every run is kept here, whether a person, a schedule or the command line started it.: 无论是手动、定时还是从命令行启动，每次运行都会记录在这里。
Choose a workflow: 选择工作流
Newer: 较新
Older: 较早

# Approvals
Oldest first. A run goes on as soon as its question is answered.: 最早的在前。答复之后，运行会立即继续。
Questions of all runs: 全部待审批事项
You can read these questions. Answering them needs the role of an editor.: 你可以查看这些事项。答复需要编辑者角色。
This run has no open question: 此运行没有待审批的事项
Nothing is waiting for an answer: 没有待审批的事项
When a workflow needs a person's approval, or an agent asks to do something that cannot be undone, it shows up here.: 当工作流需要人工审批，或智能体请求执行无法撤销的操作时，会显示在这里。
"%(first)s–%(last)s of %(total)s": 第 %(first)s–%(last)s 项，共 %(total)s 项
Previous page: 上一页
Next page: 下一页
May the agent call %(tool)s with these arguments?: 是否允许智能体用以下参数调用 %(tool)s？
Content: 内容
This is long, so only its start is shown. An answer holds for all of it.: 内容较长，这里只显示了开头。你的答复对全部内容生效。
Show all of it: 显示全文
Comment: 备注
Comment (optional): 备注（可选）
Approve: 批准
Approve as edited: 批准修改后的内容
Reject: 拒绝
Edit first: 先修改
Discard the edit: 放弃修改
The text is empty. Write something, or reject it.: 内容为空。请填写内容，或选择拒绝。
Choose to approve or to reject.: 请选择批准或拒绝。
Approved.: 已批准。
You rejected it.: 已拒绝。
This question has changed, or its run was cancelled.: 该事项已变更，或其运行已取消。
"%(name)s has already approved this.": "%(name)s 已批准该事项。"
"%(name)s has already rejected this.": "%(name)s 已拒绝该事项。"
Nothing of yours was recorded.: 你的答复未被记录。
See what is open now: 查看当前待审批事项
Follow the run: 查看运行
"What you typed:": 你输入的内容：

# Health
Cost and health: 成本与健康
Period: 时间范围
Last %(num)s day: 最近 %(num)s 天
No runs in this period: 这段时间没有运行记录
Once workflows have run, this page shows what they cost, what was saved, and how they ended.: 工作流运行之后，这里会显示费用、节省情况和运行结果。
Runs started: 运行次数
"%(share)s succeeded, %(failed)s failed": 成功率 %(share)s，失败 %(failed)s 次
"Model calls: %(calls)s": 模型调用 %(calls)s 次
"Tokens: %(tokens)s": "%(tokens)s 个 token"
Saved by the cache: 缓存节省的费用
Saved by reruns: 重跑节省的费用
"%(cost)s + unknown": "%(cost)s + 未知"
No price is known for calls to %(models)s. To count later calls, give the model a price in orchestrator.yaml.: 对 %(models)s 的调用价格未知。在 orchestrator.yaml 中为模型设置 price 后，之后的调用即可计入费用。
Some calls have no known price: 部分调用价格未知
"%(title)s, by day. The table below has the figures.": 每日%(title)s。具体数字见下方表格。
"Unknown: the models that were called have no known price": 未知：所调用的模型没有已知的价格
As a table: 查看表格
Day: 日期
None in this period: 这段时间没有数据
Runs by outcome: 运行结果
Working time of a run: 单次运行耗时
Average: 平均
Tokens: Token 数
Tokens saved: 节省的 token
Sent to models: 输入
Written by models: 输出
From the cache: 来自缓存
Reused by reruns: 重跑时复用
By workflow: 按工作流
By model: 按模型
Average time: 平均耗时
Model: 模型
Calls: 调用次数
Agents: 智能体
Agent: 智能体
An agent got stuck if it ran out of steps, kept repeating a call, or had to hand over to a person.: “卡住”指智能体用完了步数、反复执行同一调用，或不得不交由人工处理。
Tasks: 任务数
Got stuck: 卡住
Tried again: 重试过
Asked a person: 请示过人工
Average steps: 平均步数
Commonest failures: 最常见的失败原因
